// The workers that every figure on a page shares: which job goes to which, and what happens when one dies.

/** @import { News, Order } from "./protocol.js" */
/** @import { Job } from "./jobs.js" */

const MAX_WORKERS = Math.min(navigator.hardwareConcurrency || 2, 4);

/**
 * A job has its worker to itself for this long, so that urgent short ones finish before others begin. A job
 * cannot change workers, so a busier one waits longer before it takes another: some other may fall idle.
 */
const HEAD_START_MS = 30;

/** A worker that does not confirm a cancellation within this time is stuck in a slice, and is replaced. */
const PATIENCE_MS = 3000;

const CANNOT_START = "it could not start; a Content Security Policy must allow `worker-src blob:`";

/** @type {Set<Hand>} */
const hands = new Set();
/** @type {Set<Job>} */
const waiting = new Set();
/** @type {WebAssembly.Module | undefined} */
let engine;
/** @type {string | undefined} */
let workerUrl;
let lastId = 0;

/** A worker and the jobs it holds. */
class Hand {
  /** @type {Map<Job, { id: number, since: number, hasBegun?: boolean }>} */
  jobs = new Map();

  /** @type {number | undefined} */
  #silence;
  /** The cancellations that it has yet to confirm. @type {Set<number>} */
  #unconfirmed = new Set();
  /** @type {Worker | undefined} */
  #worker;

  constructor() {
    workerUrl ??= URL.createObjectURL(new Blob([WORKER_SOURCE], { type: "text/javascript" }));
    try {
      this.#worker = new Worker(workerUrl);
      this.#worker.onmessage = ({ data }) => this.#hear(data);
      this.#worker.onerror = (event) => {
        event.preventDefault();
        this.#bury(event.message || CANNOT_START);
      };
    } catch (refusal) {
      // Later, like a refusal that comes as an event, so that the job it was made for hears of it.
      setTimeout(() => this.#bury(`${CANNOT_START}. The browser said: ${refusal}`));
    }
    if (engine) this.order({ type: "engine", module: engine });
    hands.add(this);
  }

  /** @param {Order} order */
  order(order) {
    this.#worker?.postMessage(order);
  }

  get running() {
    return [...this.jobs].filter(([job]) => job.wanted);
  }

  /** @param {Job} job */
  hasRoomFor({ rank }) {
    const { running } = this;
    const wait = HEAD_START_MS * Math.min(running.length, 4) ** 2;
    // A cold worker, or one that shares its core with the page, may take all of that time to begin.
    return running.every(
      ([other, { since, hasBegun }]) => rank < other.rank || (hasBegun && performance.now() - since > wait),
    );
  }

  /** @param {Job} job */
  drop(job) {
    const { id } = /** @type {{ id: number }} */ (this.jobs.get(job));
    this.jobs.delete(job);
    this.order({ type: "cancel", id });
    this.#unconfirmed.add(id);
    this.#awaitConfirmation();
  }

  #awaitConfirmation() {
    const [id] = this.#unconfirmed;
    if (id) this.#silence ??= setTimeout(() => this.#bury("it did not answer", id), PATIENCE_MS);
  }

  /** @param {News} news */
  #hear(news) {
    if (news.type === "swollen") return this.jobs.size || this.#dismiss();
    clearTimeout(this.#silence);
    this.#silence = undefined;
    // Other news may have been sent before the worker got stuck.
    if (news.type === "cancelled") this.#unconfirmed.delete(news.id);
    this.#awaitConfirmation();
    const [job, held] = [...this.jobs].find(([, { id }]) => id === news.id) ?? [];
    if (news.type === "crashed") return this.#bury(news.message, news.id);
    if (!job || !held || news.type === "cancelled") return;
    held.hasBegun = true;
    if (news.type === "failed" || news.done) this.jobs.delete(job);
    job.update(news.type === "failed" ? { problem: news.problem, done: true } : news);
    dispatch();
  }

  #dismiss() {
    clearTimeout(this.#silence);
    this.#worker?.terminate();
    hands.delete(this);
  }

  /**
   * Fails the job that killed this worker, or all of them if that is unknown, and starts the others afresh.
   * @param {string} cause
   * @param {number} [culprit]
   */
  #bury(cause, culprit) {
    this.#dismiss();
    const problem = {
      message: `The worker running this stopped: ${cause}`,
      hint: "Run tries again with a new worker. If memory ran out, use fewer bins or replicas.",
    };
    for (const [job, { id }] of this.jobs) {
      if (culprit === undefined || id === culprit) job.update({ problem, done: true });
      else waiting.add(job);
    }
    dispatch();
  }
}

/**
 * Starts a worker at once, so that it boots while the engine compiles.
 * @param {Promise<WebAssembly.Module>} compiling
 */
export async function openPool(compiling) {
  if (!hands.size) new Hand();
  const module = await compiling;
  if (engine) return;
  engine = module;
  for (const hand of hands) hand.order({ type: "engine", module });
}

/** Hands waiting jobs to workers, the most urgent first. */
export function dispatch() {
  for (const job of [...waiting].filter((job) => job.wanted).sort((a, b) => a.rank - b.rank)) {
    const [leastBusy] = [...hands]
      .filter((hand) => hand.hasRoomFor(job))
      .sort((a, b) => a.running.length - b.running.length);
    const hand = leastBusy?.running.length !== 0 && hands.size < MAX_WORKERS ? new Hand() : leastBusy;
    if (!hand) return;
    assign(job, hand, Infinity);
  }
}

/**
 * @param {Job} job
 * @param {Hand} hand
 * @param {number} slices
 */
function assign(job, hand, slices) {
  if (waiting.delete(job)) {
    hand.jobs.set(job, { id: ++lastId, since: performance.now() });
    hand.order({ type: "start", id: lastId, link: job.link, rank: job.rank, file: job.file });
  }
  const held = hand.jobs.get(job);
  if (held) hand.order({ type: "allow", id: held.id, slices });
}

const holderOf = (/** @type {Job} */ job) => [...hands].find((hand) => hand.jobs.has(job));

/** @param {Job} job */
export function submit(job) {
  waiting.add(job);
}

/**
 * Runs or pauses a job, according to whether anyone wants it now.
 * @param {Job} job
 */
export function pace(job) {
  const hand = holderOf(job);
  if (hand) assign(job, hand, job.wanted ? Infinity : 0);
  queueMicrotask(dispatch);
}

/**
 * Runs one slice of a paused job.
 * @param {Job} job
 */
export function step(job) {
  if (!job.done && !job.wanted) assign(job, holderOf(job) ?? [...hands][0] ?? new Hand(), 1);
}

/** @param {Job} job */
export function cancel(job) {
  waiting.delete(job);
  holderOf(job)?.drop(job);
  queueMicrotask(dispatch);
}
