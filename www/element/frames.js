// Drawing for all figures on the page, spread over animation frames so that none of them is long.

const BUDGET_MS = 8;

/** @type {Set<() => void>} */
const pending = new Set();
let requested = false;

/**
 * Calls `draw` on a coming frame, once however often it is asked for until then.
 * @param {() => void} draw
 */
export function onFrame(draw) {
  pending.add(draw);
  if (!requested) requestAnimationFrame(frame);
  requested = true;
}

export const isPending = (/** @type {() => void} */ draw) => pending.has(draw);

/** Draws what is pending, until the budget is used up. */
export function drawPending(budgetMs = Infinity) {
  const deadline = performance.now() + budgetMs;
  for (const draw of pending) {
    pending.delete(draw);
    draw();
    if (performance.now() > deadline) break;
  }
}

function frame() {
  try {
    drawPending(BUDGET_MS);
  } finally {
    requested = pending.size > 0;
    if (requested) requestAnimationFrame(frame);
  }
}
