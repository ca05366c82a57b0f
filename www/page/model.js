// The model's text on the page: the editor, drafts, and opening and saving files.
import { download, h, slug } from "../dom.js";
import { listDrafts, newDraftId, saveDraft } from "./drafts.js";
import { byId, figure, library, notify } from "./parts.js";
import { reference } from "./reference.js";

/** @import { Problem } from "../engine/types.js" */

const TYPING_PAUSE_MS = 200;
/** A model that is slow to check waits for a pause this many times as long as its last check. */
const PATIENCE = 5;
const LONGEST_PAUSE_MS = 2000;
const LARGEST_MODEL_BYTES = 1e6;

/** @type {ReturnType<typeof import("../editor/index.js").createEditor> | undefined} */
let editor;
let editorRequested = false;
/** The text on show, which is ahead of the experiment's while someone types. */
let text = "";
/** The experiment's text, as the engine has tidied it. @type {string | undefined} */
let running;
/** @type {string | undefined} */
let draftId;
/** @type {Problem | undefined} */
let problem;
let timer = 0;
let lastCheckMs = 0;

/** Whether the latest change of the experiment came from the keyboard. */
export let typing = false;

/** Follows the experiment to another model. What was typed before is already saved as a draft. */
export function showSource() {
  problem = undefined;
  editor?.mark();
  const source = figure.description?.source ?? "";
  if (source === running) return;
  running = source;
  if (typing) return;
  text = source;
  draftId = listDrafts().find((draft) => draft.text === source)?.id;
  editor?.show(text);
  // After a reload, work in progress is back as it was left.
  if (draftId && !figure.description?.gallery && !figure.description?.embed) toggleEditor(true);
}

/** @param {Problem} found */
export function markProblem(found) {
  problem = found;
  editor?.mark(problem);
}

/** @param {string} link */
export function openLink(link) {
  clearTimeout(timer);
  lastCheckMs = 0;
  running = undefined;
  figure.link = link;
}

/** @param {string} source */
export function openSource(source) {
  toggleEditor(true);
  openLink(library.linkTo(source));
}

const isTable = (/** @type {File} */ file) => /\.(csv|tsv)$/i.test(file.name);

/**
 * Opens a model before a table that comes with it.
 * @param {File[]} files
 */
export async function openFiles(files) {
  for (const file of files.sort((a, b) => Number(isTable(a)) - Number(isTable(b)))) await openFile(file);
}

/** @param {File} file a model, or a CSV file for the experiment */
async function openFile(file) {
  if (isTable(file)) return figure.attach(file);
  if (!/\.(mdp|txt)$/i.test(file.name))
    return notify(`\`${file.name}\` is neither a .mdp model nor a .csv table.`);
  if (file.size > LARGEST_MODEL_BYTES)
    return notify(`\`${file.name}\` is over 1 MB, too large for a model. A log’s name must end in .csv.`);
  await file.text().then(openSource, () => notify(`\`${file.name}\` could not be read.`));
}

/** @param {boolean} shown */
export function toggleEditor(shown) {
  byId("model").hidden = !shown;
  byId("edit").ariaExpanded = String(shown);
  if (shown && !editorRequested) loadEditor();
}

export function saveFile() {
  download(`${slug(figure.plan?.title ?? "model")}.mdp`, text);
}

export function chooseFile() {
  const input = h("input", { type: "file", multiple: true, accept: ".mdp,.txt,.csv,.tsv" });
  input.onchange = () => openFiles([...(input.files ?? [])]);
  input.click();
}

async function loadEditor() {
  editorRequested = true;
  // The page names the editor's script, or holds it, under a type that keeps it from running until now.
  const inert = /** @type {HTMLScriptElement} */ (byId("editor-script"));
  try {
    await new Promise((resolve, reject) => {
      const script = h(
        "script",
        { src: inert.getAttribute("src"), onload: resolve, onerror: reject },
        inert.text,
      );
      document.body.append(script);
      if (inert.text) resolve(undefined);
    });
  } catch {
    editorRequested = false;
    return notify("The editor could not be loaded. Check the connection, and open it again.");
  }
  editor = LongrunEditor.createEditor(byId("editor"), library.vocabulary(), edited);
  byId("unstored").before(reference(library.vocabulary()));
  editor.show(text);
  editor.mark(problem);
}

/** @param {string} typed */
function edited(typed) {
  text = typed;
  draftId ??= newDraftId();
  // Clearing the editor starts a new draft, and leaves the old one as it was.
  if (text.trim()) byId("unstored").hidden = saveDraft(draftId, text);
  else draftId = undefined;
  clearTimeout(timer);
  timer = setTimeout(check, Math.min(Math.max(TYPING_PAUSE_MS, PATIENCE * lastCheckMs), LONGEST_PAUSE_MS));
}

async function check() {
  const began = performance.now();
  typing = true;
  await figure.set({ source: text });
  typing = false;
  lastCheckMs = performance.now() - began;
}
