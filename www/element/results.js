// The headline numbers, the notes that qualify them, and the result's table.
import { reportJson } from "#wasm";
import { button, download, fill, h, prose, slug } from "../dom.js";
import { isPending, onFrame } from "./frames.js";
import { PagedTable } from "./table.js";
import { typeset } from "./typeset.js";

/** @import { Headline, Results } from "../engine/types.js" */
/** @import { Stage } from "./stage.js" */

export class ResultsView {
  #stage;
  #numbers = h("dl", { class: "numbers" });
  #notes = h("div", { class: "notes" });
  #table = new PagedTable(
    () => "Result",
    () => this.#stage.session?.board.table(),
    () => this.#fileName("csv"),
  );
  headlines = h("div", { class: "results" }, this.#numbers, this.#notes);
  details = h(
    "details",
    { class: "result-table", ontoggle: (event) => this.#table.toggle(event.target.open) },
    h("summary", {}, "The result as a table"),
    this.#table.element,
  );

  /** @param {Stage} stage */
  constructor(stage) {
    this.#stage = stage;
    this.#table.actions.prepend(button("Save the result as JSON", () => this.#saveJson()));
  }

  markStale() {
    for (const part of [this.headlines, this.details]) part.classList.add("stale");
  }

  invalidate() {
    onFrame(this.#draw);
  }

  get isDrawn() {
    return !isPending(this.#draw);
  }

  #draw = () => {
    const { session } = this.#stage;
    /** @type {Results | undefined} */
    const results = session?.board.results();
    if (!results || session?.main.problem) return;

    const before = (/** @type {Headline} */ now) => results.pinned.find(({ label }) => label === now.label);
    fill(this.#numbers, ...results.headlines.map((headline) => number(headline, before(headline))));
    fill(this.#notes, ...results.notes.map((note) => h("p", {}, ...prose(note, typeset))));
    this.headlines.classList.toggle("provisional", !session?.main.done);
    for (const part of [this.headlines, this.details]) part.classList.remove("stale");
    this.#table.refresh();
  };

  #saveJson() {
    const report = this.#stage.session?.main.report;
    if (report) download(this.#fileName("json"), reportJson(report));
  }

  #fileName(/** @type {string} */ extension) {
    return `${slug(this.#stage.session?.plan.title ?? "")}.${extension}`;
  }
}

/**
 * @param {Headline} headline
 * @param {Headline} [pinned]
 */
function number({ label, help, value }, pinned) {
  const [main, qualifier] = splitValue(value);
  return h(
    "div",
    { title: help.replaceAll("`", "") },
    h("dt", {}, ...typeset(label)),
    h("dd", {}, ...typeset(main), " ", h("small", {}, ...typeset(qualifier))),
    pinned && h("dd", { class: "pinned" }, ...typeset(`pinned: ${splitValue(pinned.value)[0]}`)),
    h("dd", { class: "help" }, ...prose(help, typeset)),
  );
}

/**
 * Parts a value from the error or the words that qualify it: `0.3 ± 0.01`, `1.86, settles`, `drifts (diagnostic)`.
 * @param {string} value
 */
function splitValue(value) {
  const end = value.search(/ ± | \(|, \p{L}/u);
  return end < 0 ? [value, ""] : [value.slice(0, end), value.slice(end).replace(/^,? /, "")];
}
