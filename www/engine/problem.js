// One shape for everything that can go wrong, whether the engine or the browser said it.

/** @import { Problem } from "./types.js" */

/**
 * @param {unknown} thrown
 * @returns {Problem}
 */
export function toProblem(thrown) {
  const { message = String(thrown), hint, place } = /** @type {Partial<Problem>} */ (Object(thrown));
  return { message, hint, place };
}
