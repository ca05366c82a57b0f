// Runs, by link. Everyone who asks for the same link shares one job, and finished ones are remembered.
import { cancel, pace, step, submit } from "./pool.js";

/** @import { Problem } from "./types.js" */

const CACHE_BYTES = 32e6;
const CACHE_JOBS = 200;

/** Least recently asked for first. @type {Map<string, Job>} */
const shared = new Map();

export class Job {
  /** @type {Set<Watch>} */
  watches = new Set();
  /** The latest report, encoded. @type {Uint8Array | undefined} */
  report;
  /** @type {Problem | undefined} */
  problem;
  progress = 0;
  done = false;

  /**
   * @param {string} link
   * @param {File} [file]
   */
  constructor(link, file) {
    this.link = link;
    this.file = file;
    submit(this);
  }

  get wanted() {
    return [...this.watches].some((watch) => watch.active);
  }

  get rank() {
    return Math.min(...[...this.watches].map((watch) => watch.rank));
  }

  /** @param {{ report?: Uint8Array, progress?: number, problem?: Problem, done: boolean }} news */
  update({ report = this.report, progress = this.progress, problem, done }) {
    const isNewReport = done || report !== this.report;
    Object.assign(this, { report, progress: done ? 1 : progress, problem, done });
    if (done) cancel(this);
    for (const watch of [...this.watches]) watch.onNews(isNewReport);
  }
}

/** One party's interest in a run. The run goes on while any watch is active, and stops when all are closed. */
export class Watch {
  active = false;

  /**
   * @param {string} link
   * @param {(isNewReport: boolean) => void} onNews the end of a run counts as a new report
   * @param {{ rank: number, file?: File, fresh?: boolean }} options lower ranks start first; a fresh run is not shared
   */
  constructor(link, onNews, { rank, file, fresh }) {
    this.onNews = onNews;
    this.rank = rank;
    const isShared = !file && !fresh;
    const known = isShared ? shared.get(link) : undefined;
    this.job = known && !known.problem ? known : new Job(link, file);
    this.job.watches.add(this);
    if (isShared) {
      shared.delete(link);
      shared.set(link, this.job);
    }
  }

  /** @param {boolean} active */
  setActive(active) {
    this.active = active;
    pace(this.job);
  }

  step() {
    step(this.job);
  }

  close() {
    const { job } = this;
    job.watches.delete(this);
    if (job.watches.size) return pace(job);
    cancel(job);
    if (!job.done && shared.get(job.link) === job) shared.delete(job.link);
    forgetOldest();
  }
}

function forgetOldest() {
  const unwatched = [...shared.values()].filter((job) => !job.watches.size).reverse();
  let bytes = 0;
  for (const [index, job] of unwatched.entries()) {
    bytes += job.report?.length ?? 0;
    if (bytes > CACHE_BYTES || index >= CACHE_JOBS) shared.delete(job.link);
  }
}
