// One shape for everything that can go wrong, whether the engine or the browser said it.

/** @import { Problem } from "./types.js" */

/**
 * @param {unknown} thrown
 * @returns {Problem}
 */
export function toProblem(thrown) {
  const { kind, message = String(thrown), hint, place } = /** @type {Partial<Problem>} */ (Object(thrown));
  return { kind, message, hint, place };
}
