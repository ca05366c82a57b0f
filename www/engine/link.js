import { Setup } from "#wasm";

/**
 * A link with some changes made. It may be empty if they name a model.
 * @param {string} link
 * @param {import("./types.js").Changes} changes
 */
export function linkWith(link, changes) {
  const setup = new Setup(link, changes);
  const changed = setup.link();
  setup.free();
  return changed;
}
