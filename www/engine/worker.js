// A worker: runs its jobs slice by slice, always the one that is furthest behind its share of the time, so
// that a short job is never kept waiting by a long one.
import { initSync, Job } from "#wasm";

/** @import { News, Order } from "./protocol.js" */

/**
 * @typedef {object} Task
 * @property {number} id
 * @property {() => Job} open
 * @property {Job} [job]
 * @property {number} share of the time, against other tasks
 * @property {number} slices how many more it may run
 * @property {number} spent milliseconds of work so far
 * @property {boolean} [hasShown] whether it has sent a report
 * @property {number} nextNews the value of `spent` at which to report again
 */

const NEWS_INTERVAL_MS = 25;
const SWOLLEN_BYTES = 200e6;

/** @type {WebAssembly.Memory} */
let memory;

/** @type {Map<number, Task>} */
const tasks = new Map();

// Unlike a timer, a message to oneself lets orders in without any delay.
const turns = new MessageChannel();
let turnRequested = false;
turns.port1.onmessage = takeTurn;

/** @param {MessageEvent<Order>} event */
self.onmessage = ({ data: order }) => {
  if (order.type === "engine") {
    memory = initSync({ module: order.module }).memory;
  } else if (order.type === "start") {
    const { id, link, rank, file } = order;
    const open = () => new Job(link, file && piecesOf(file));
    tasks.set(id, { id, open, share: 1 / (1 + rank), slices: 0, spent: 0, nextNews: NEWS_INTERVAL_MS });
  } else {
    const task = tasks.get(order.id);
    if (task && order.type === "cancel") end(task);
    if (order.type === "cancel") tell({ type: "cancelled", id: order.id });
    if (task && order.type === "allow") task.slices = order.slices;
  }
  requestTurn();
};

function requestTurn() {
  if (!turnRequested) turns.port2.postMessage(null);
  turnRequested = true;
}

function takeTurn() {
  turnRequested = false;
  const [task] = [...tasks.values()]
    .filter(({ slices }) => slices > 0)
    .sort((a, b) => a.spent / a.share - b.spent / b.share);
  if (!tasks.size && memory.buffer.byteLength > SWOLLEN_BYTES) tell({ type: "swollen" });
  if (!task) return;
  try {
    advance(task);
  } catch (thrown) {
    // The engine's own refusals are plain objects, and its panics Errors. It traps when it is refused memory.
    if (thrown instanceof Error) {
      const isTrap = thrown instanceof WebAssembly.RuntimeError && /unreachable/i.test(thrown.message);
      return tell({
        type: "crashed",
        id: task.id,
        message: isTrap ? "it ran out of memory" : thrown.message,
      });
    }
    tell({ type: "failed", id: task.id, problem: /** @type {any} */ (thrown) });
    end(task);
  }
  requestTurn();
}

/** @param {Task} task */
function advance(task) {
  const began = performance.now();
  task.job ??= task.open();
  const done = task.job.advance();
  const advanced = performance.now();
  task.slices -= 1;
  task.spent += advanced - began;
  const isDue = done || task.slices === 0 || task.spent >= task.nextNews;
  // The first report never waits.
  const report = isDue || !task.hasShown ? task.job.newReport() : undefined;
  if (!isDue && !report) return;

  tell({ type: "progress", id: task.id, progress: task.job.progress(), report, done });
  task.hasShown ||= Boolean(report);
  // The longer a run has gone, the less its figures change from one moment to the next.
  const interval = Math.min(NEWS_INTERVAL_MS + task.spent / 4, 200);
  // Large previews go out less often, so that they take no more than a tenth of the time.
  task.nextNews = task.spent + Math.max(interval, 10 * (performance.now() - advanced));
  if (done) end(task);
}

/** @param {Task} task */
function end(task) {
  task.job?.free();
  tasks.delete(task.id);
}

/** @param {News} news */
function tell(news) {
  self.postMessage(news, { transfer: "report" in news && news.report ? [news.report.buffer] : [] });
}

/**
 * Reads a file on demand, so that its size does not matter.
 * @param {File} file
 */
function piecesOf(file) {
  // @ts-expect-error Only workers have FileReaderSync.
  const reader = new FileReaderSync();
  return (/** @type {number} */ offset, /** @type {number} */ length) =>
    new Uint8Array(reader.readAsArrayBuffer(file.slice(offset, offset + length)));
}
