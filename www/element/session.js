// One experiment on screen: the runs that its figures need, and the reports that have come back.
import { Board, Job } from "#wasm";
import { Watch } from "../engine/jobs.js";

/** @import { Setup } from "#wasm" */
/** @import { Plan } from "../engine/types.js" */

const lessMotion = matchMedia("(prefers-reduced-motion: reduce)");

export class Session {
  /** @type {Map<string, Watch>} */
  #watches = new Map();
  /** The encoded reports that the board already holds. @type {Map<string, Uint8Array>} */
  #taken = new Map();
  #board;

  /**
   * Throws the model's problem, if it has one.
   * @param {Setup} setup
   * @param {(link: string, isNewReport: boolean) => void} onNews
   * @param {{ file?: File, fresh?: boolean }} options `fresh` runs everything again, even what is remembered
   */
  constructor(setup, onNews, { file, fresh }) {
    this.#board = new Board(setup);
    try {
      /** @type {Plan} */
      this.plan = this.#board.plan();
    } catch (problem) {
      this.#board.free();
      throw problem;
    }
    for (const [rank, { link, file: name }] of this.plan.jobs.entries()) {
      const options = { rank, fresh, file: name === file?.name ? file : undefined };
      this.#watches.set(link, new Watch(link, (isNewReport) => onNews(link, isNewReport), options));
    }
  }

  /** @param {string[]} [links] */
  jobs(links = [...this.#watches.keys()]) {
    return links.flatMap((link) => this.#watches.get(link)?.job ?? []);
  }

  /** The run of the experiment itself. */
  get main() {
    return this.jobs([this.plan.link])[0];
  }

  get done() {
    return this.jobs().every((job) => job.done);
  }

  get progress() {
    const jobs = this.jobs();
    return jobs.reduce((sum, job) => sum + job.progress, 0) / jobs.length;
  }

  /** The board, with the latest reports. They are decoded only now, so unseen previews cost nothing. */
  get board() {
    for (const [link, { job, active }] of this.#watches) {
      if (!job.report || job.report === this.#taken.get(link)) continue;
      if (lessMotion.matches && active && !job.done && this.#taken.has(link)) continue;
      this.#board.accept(link, job.report);
      this.#taken.set(link, job.report);
    }
    return this.#board;
  }

  /** @param {boolean} active */
  setActive(active) {
    for (const watch of this.#watches.values()) watch.setActive(active);
  }

  step() {
    for (const watch of this.#watches.values()) watch.step();
  }

  /**
   * Runs what has not begun on this thread, for a while. Printing does not wait for workers.
   * @param {number} milliseconds
   */
  hurry(milliseconds) {
    const late = this.jobs().filter((job) => !job.done && !job.report && !job.file);
    const deadline = performance.now() + milliseconds;
    for (const [index, job] of late.entries()) {
      const until = performance.now() + (deadline - performance.now()) / (late.length - index);
      /** @type {Job | undefined} */
      let run;
      try {
        run = new Job(job.link);
        let done = false;
        while (!done && performance.now() < until) done = run.advance();
        job.update({ report: run.newReport(), progress: run.progress(), done });
      } catch (problem) {
        job.update({ problem: /** @type {any} */ (problem), done: true });
      }
      run?.free();
    }
  }

  close() {
    for (const watch of this.#watches.values()) watch.close();
    this.#board.free();
  }
}
