// The model editor. It is a bundle of its own, loaded when first opened, so that it never delays a figure.
import { acceptCompletion, closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import { EditorState } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { modelLanguage } from "./language.js";

/** @import { Problem, Word } from "../engine/types.js" */

/**
 * @param {HTMLElement} parent
 * @param {Word[]} vocabulary
 * @param {(text: string) => void} onEdit
 */
export function createEditor(parent, vocabulary, onEdit) {
  const extensions = [
    lineNumbers(),
    history(),
    bracketMatching(),
    closeBrackets(),
    modelLanguage(vocabulary),
    keymap.of([
      { key: "Tab", run: acceptCompletion },
      ...closeBracketsKeymap,
      ...defaultKeymap,
      ...historyKeymap,
    ]),
    EditorView.lineWrapping,
    EditorView.contentAttributes.of({ "aria-label": "Model text", tabindex: "0" }),
    EditorView.updateListener.of((update) => update.docChanged && onEdit(update.state.doc.toString())),
  ];
  // In a slot, CodeMirror would take the shadow tree for its root, where its styles cannot reach it.
  const view = new EditorView({ parent, root: document, extensions });

  return {
    /**
     * Opens another text, with an undo history of its own.
     * @param {string} doc
     */
    show(doc) {
      if (!view.state.doc.eq(view.state.toText(doc))) view.setState(EditorState.create({ doc, extensions }));
    },

    /**
     * Underlines the place of a problem, or clears the mark.
     * @param {Problem} [problem]
     */
    mark(problem) {
      view.dispatch(setDiagnostics(view.state, problem ? diagnose(view.state, problem) : []));
    },
  };
}

/**
 * @param {EditorState} state
 * @param {Problem} problem
 * @returns {import("@codemirror/lint").Diagnostic[]}
 */
function diagnose({ doc }, { message, hint, place }) {
  if (!place) return [];
  const line = doc.line(Math.min(place.line, doc.lines));
  // The engine counts characters, and CodeMirror UTF-16 units.
  const offset = (/** @type {number} */ column) =>
    line.from + [...line.text].slice(0, column - 1).join("").length;
  const [from, to] = [offset(place.column), offset(place.column + place.length)];
  return [{ from, to, severity: "error", message: hint ? `${message}\n${hint}` : message }];
}
