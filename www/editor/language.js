// Highlighting and completion for model files. The words come from the engine.
import { autocompletion } from "@codemirror/autocomplete";
import { StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { classHighlighter } from "@lezer/highlight";

/** @import { CompletionContext } from "@codemirror/autocomplete" */
/** @import { Word } from "../engine/types.js" */

const NAME = /[\p{L}_][\p{L}\p{N}_]*/u;
const DECLARATION = new RegExp(`^(param|state|action|let|observe|memory)\\s+(${NAME.source}).*`, "gmu");

/** @param {Word[]} vocabulary */
export function modelLanguage(vocabulary) {
  const roles = new Map(vocabulary.map(({ name, role }) => [name, role]));
  const language = StreamLanguage.define({
    languageData: { commentTokens: { line: "#" }, closeBrackets: { brackets: ["(", "[", "{", '"'] } },
    token(stream) {
      if (stream.match(/#.*/)) return "comment";
      if (stream.match(/["“][^"”]*["”]?/)) return "string";
      if (stream.match(/\d+(\.\d+)?(e[-+]?\d+)?/i)) return "number";
      if (!stream.match(NAME)) {
        stream.next();
        return null;
      }
      const role = roles.get(stream.current());
      if (role === "keyword" || role === "statement") return "keyword";
      // A declared name may shadow a built-in one, but a call always means the built-in.
      if (!role || stream.peek() !== "(") return "variableName";
      return role === "distribution" ? "className" : "propertyName";
    },
  });

  /** @param {CompletionContext} context */
  function complete(context) {
    const word = context.matchBefore(NAME);
    if ((!word && !context.explicit) || context.matchBefore(/[#"].*/)) return null;
    const declared = [...context.state.doc.toString().matchAll(DECLARATION)]
      .filter(({ index, 0: line }) => context.pos < index || context.pos > index + line.length)
      .map(([line, , label]) => ({ label, detail: line, boost: 1 }));
    const builtIn = vocabulary.map(({ name, form, help }) => ({ label: name, detail: form, info: help }));
    return { from: word?.from ?? context.pos, options: [...declared, ...builtIn], validFor: NAME };
  }

  return [
    language,
    syntaxHighlighting(classHighlighter),
    autocompletion({ override: [complete], icons: false }),
  ];
}
