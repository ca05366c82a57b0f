// Who wants an element's experiment to run, and so whether it does.

/** @import { Problem } from "../engine/types.js" */
/** @import { Session } from "./session.js" */

/** @typedef {"waiting" | "held" | "running" | "paused" | "done" | "error"} State */

export class Demand {
  /** Whether someone here asked for this experiment. If only a link did, long work waits for a click. */
  consent = false;
  paused = false;
  /** @type {{ resolve: (result: any) => void, reject: (why: Error) => void }[]} */
  #callers = [];

  /** The next result. Until it comes, the experiment runs even out of view. */
  result() {
    return new Promise((resolve, reject) => this.#callers.push({ resolve, reject }));
  }

  /** @param {() => unknown} result called for each caller, so that each has a copy of its own */
  resolve(result) {
    for (const { resolve } of this.#callers.splice(0)) resolve(result());
  }

  /** @param {Problem} problem */
  reject(problem) {
    for (const { reject } of this.#callers.splice(0)) reject(Object.assign(new Error(), problem));
  }

  /**
   * The estimate of the work that awaits a click.
   * @param {Session} [session]
   */
  heldFor(session) {
    return this.consent || session?.done ? undefined : session?.plan.longWork;
  }

  /**
   * What becomes of a session that has work left.
   * @param {Session | undefined} session
   * @param {boolean} inView
   * @returns {State}
   */
  state(session, inView) {
    if (this.heldFor(session)) return "held";
    if (this.paused) return "paused";
    return inView || this.#callers.length ? "running" : "waiting";
  }
}
