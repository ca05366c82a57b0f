// Drawing for all figures on the page, spread over animation frames so that none of them is long.

/** The browser takes as long again to paint what was drawn, and may share its core with a worker. */
const BUDGET_MS = 4;
/** After drawing, previews wait this many times as long, which leaves most of a slow machine to the workers. */
const REST = 10;

/** @type {Set<() => void>} */
const pending = new Set();
/** @type {Set<() => void>} */
const previews = new Set();
let requested = false;
let restedAt = 0;

/**
 * Calls `draw` on a coming frame, once however often it is asked for until then.
 * @param {() => void} draw
 */
export function onFrame(draw) {
  pending.add(draw);
  if (!requested) requestAnimationFrame(frame);
  requested = true;
}

/**
 * Like `onFrame`, for a drawing that is only a later preview and can wait.
 * @param {() => void} draw
 */
export function whenRested(draw) {
  if (!previews.size) setTimeout(wake, restedAt - performance.now());
  previews.add(draw);
}

function wake() {
  if (previews.size && performance.now() < restedAt) setTimeout(wake, restedAt - performance.now());
  else for (const draw of previews) previews.delete(draw) && onFrame(draw);
}

export const isPending = (/** @type {() => void} */ draw) => pending.has(draw);

/** Draws what is pending, until the budget is used up. */
export function drawPending(budgetMs = Infinity) {
  const deadline = performance.now() + budgetMs;
  for (const draw of pending) {
    pending.delete(draw);
    previews.delete(draw);
    draw();
    if (performance.now() > deadline) break;
  }
}

function frame() {
  const began = performance.now();
  try {
    drawPending(BUDGET_MS);
  } finally {
    restedAt = performance.now() + Math.min(REST * (performance.now() - began), 250);
    requested = pending.size > 0;
    if (requested) requestAnimationFrame(frame);
  }
}
