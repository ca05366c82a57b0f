// Everything that shows a session's results: the headline numbers, the figures and the table.
import { arrange, h } from "../dom.js";
import { Panel } from "./panel.js";
import { ResultsView } from "./results.js";

/** @import { Session } from "./session.js" */

export class Stage {
  /** Absent while the settings are in error. @type {Session | undefined} */
  session;
  /** An earlier report, shown for comparison. @type {Uint8Array | undefined} */
  pin;
  /** @type {import("./surroundings.js").Look} */
  look = { dark: false, fit: false, printing: false, pixelRatio: devicePixelRatio };

  /** @type {Map<string, Panel>} */
  #panels = new Map();
  #results = new ResultsView(this);
  #figures = h("div", { class: "figures" });
  element = h(
    "div",
    { class: "stage", hidden: true },
    this.#results.headlines,
    this.#figures,
    this.#results.details,
  );

  /** @param {() => string} shareLink */
  constructor(shareLink) {
    this.shareLink = shareLink;
  }

  /** @param {Session} [session] without one, the last results stay in view, marked stale */
  show(session) {
    this.session = session;
    this.#results.markStale();
    for (const panel of this.#panels.values()) panel.markStale();
    if (!session) return;
    this.element.hidden = false;

    const { figures, showsResults, showsTable } = session.plan;
    session.board.pin(this.pin);
    this.#results.headlines.hidden = !showsResults;
    this.#results.details.hidden = !showsTable;
    this.#results.invalidate();
    for (const [id, panel] of this.#panels) {
      if (figures.some((figure) => figure.id === id)) continue;
      panel.close();
      this.#panels.delete(id);
    }
    const elements = figures.map((planned) => {
      const panel = this.#panels.get(planned.id) ?? new Panel(this, planned);
      this.#panels.set(planned.id, panel);
      panel.retarget(planned);
      return panel.element;
    });
    arrange(this.#figures, elements);
  }

  /** @param {string} [link] redraws what depends on this run; by default, everything */
  invalidate(link) {
    if (!link || link === this.session?.plan.link) this.#results.invalidate();
    for (const panel of this.#panels.values()) {
      if (!link) panel.invalidate();
      else if (panel.needs.includes(link)) panel.update();
    }
  }

  get isDrawn() {
    return this.#results.isDrawn && [...this.#panels.values()].every((panel) => panel.isDrawn);
  }

  /** Gives back the engine's memory. */
  clear() {
    for (const panel of this.#panels.values()) panel.close();
    this.#panels.clear();
  }

  togglePin() {
    const job = this.session?.main;
    this.pin = !this.pin && job?.done ? job.report : undefined;
    this.session?.board.pin(this.pin);
    this.invalidate();
  }
}
