// dist/api.js: the engine without a page, for Node and for bundlers. types.d.ts holds its public types.
import { gallery, Job, reportJson } from "#wasm";
import { linkWith } from "../engine/link.js";
import { loadEngine } from "../engine/load.js";

/** How long to compute before letting timers and events in. */
const TURN_MS = 40;

/** @type {typeof import("./types.js").run} */
export async function run(experiment, { signal, onProgress } = {}) {
  await loadEngine();
  /** @type {Job | undefined} */
  let job;
  try {
    job = new Job(typeof experiment === "string" ? experiment : linkWith("", experiment));
    signal?.throwIfAborted();
    for (let turn = performance.now(); !job.advance(); ) {
      if (performance.now() - turn < TURN_MS) continue;
      onProgress?.(job.progress());
      await new Promise((resolve) => setTimeout(resolve));
      signal?.throwIfAborted();
      turn = performance.now();
    }
    return JSON.parse(reportJson(/** @type {Uint8Array} */ (job.newReport())));
  } catch (thrown) {
    throw thrown instanceof Error ? thrown : Object.assign(new Error(), thrown);
  } finally {
    job?.free();
  }
}

/** @type {typeof import("./types.js").models} */
export async function models() {
  await loadEngine();
  return gallery();
}
