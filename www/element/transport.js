// Pause, step, replay, pin and explain, with the run's progress.
import { fill, h } from "../dom.js";
import { icon, iconButton } from "./icons.js";

/** @import { State } from "./demand.js" */

const WORDS = {
  waiting: "",
  held: "Not started",
  running: "Running",
  paused: "Paused",
  done: "Done",
  error: "Stopped",
};

export class Transport {
  #bar = h("progress", { "aria-label": "Progress" });
  #status = h("span", { class: "status" });
  #offersRun = false;
  #toggle;
  #pin;

  /** @param {Record<"run" | "pause" | "step" | "replay" | "pin", () => unknown> & { explain: (on: boolean) => void }} actions */
  constructor({ run, pause, step, replay, pin, explain }) {
    const help = iconButton("help", "Explain the numbers and settings", () => {
      help.ariaExpanded = String(help.ariaExpanded !== "true");
      explain(help.ariaExpanded === "true");
    });
    help.ariaExpanded = "false";
    this.#toggle = iconButton("pause", "Pause", () => (this.#offersRun ? run() : pause()));
    this.#pin = iconButton("pin", "Pin this result, to compare with the next", pin);
    this.element = h(
      "div",
      { class: "transport", role: "group", "aria-label": "Run" },
      iconButton("replay", "Replay from the start", replay),
      this.#toggle,
      iconButton("step", "Step", step),
      this.#pin,
      help,
      h("div", { class: "progress" }, this.#status, this.#bar),
    );
  }

  focus() {
    this.#toggle.focus({ preventScroll: true });
  }

  /** @param {{ state: State, progress: number, pinned: boolean, finished: boolean }} now */
  show({ state, progress, pinned, finished }) {
    if (this.#offersRun !== (state !== "running" && state !== "waiting")) {
      this.#offersRun = !this.#offersRun;
      fill(this.#toggle, icon(this.#offersRun ? "run" : "pause"));
      this.#toggle.title = this.#toggle.ariaLabel = this.#offersRun ? "Run" : "Pause";
    }
    this.#pin.ariaPressed = String(pinned);
    this.#pin.disabled = !pinned && !finished;
    this.#bar.value = progress;
    const isUnderWay = (state === "running" || state === "paused") && progress < 1;
    this.#status.textContent = WORDS[state] + (isUnderWay ? `, ${Math.floor(100 * progress)}%` : "");
  }
}
