// The address bar follows the experiment, and Back and Forward move through it.

/** A slider's whole drag becomes one entry in the history. */
const SETTLE_MS = 250;

let timer = 0;
let lastWasTyping = false;

/** @param {(link: string) => void} open */
export function followAddress(open) {
  addEventListener("hashchange", () => {
    clearTimeout(timer);
    lastWasTyping = false;
    open(location.hash);
  });
}

/**
 * @param {string} link
 * @param {boolean} typing a stretch of typing is one entry too
 */
export function record(link, typing) {
  clearTimeout(timer);
  const { hash } = location;
  timer = setTimeout(() => {
    // An address that has changed meanwhile is about to be opened, though its event may not have come yet.
    if (link === hash || location.hash !== hash) return;
    try {
      history[typing && lastWasTyping ? "replaceState" : "pushState"](null, "", link);
    } catch {
      // A sandboxed frame has no address to keep.
    }
    lastWasTyping = typing;
  }, SETTLE_MS);
}
