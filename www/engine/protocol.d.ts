// The messages between the pool and a worker.
import type { Problem } from "./types.js";

export type Order =
  | { type: "engine"; module: WebAssembly.Module }
  | { type: "start"; id: number; link: string; rank: number; file?: File }
  /** How many more slices the job may run: 0 pauses it, 1 steps it, Infinity runs it. */
  | { type: "allow"; id: number; slices: number }
  | { type: "cancel"; id: number };

export type News =
  /** `report` is left out when there is none yet, or no newer one. */
  | { type: "progress"; id: number; progress: number; report?: Uint8Array; done: boolean }
  | { type: "cancelled"; id: number }
  | { type: "failed"; id: number; problem: Problem }
  /** The worker is idle, and holds much memory that only its end can give back. */
  | { type: "swollen" }
  /** The engine panicked or ran out of memory, and this worker is of no further use. */
  | { type: "crashed"; id?: number; message: string };
