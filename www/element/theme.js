// Whether the page around an element is dark. The system's preference is no guide: many pages ignore it.

/**
 * @param {Element} element
 * @returns {boolean} whether the text around it is light
 */
export function inDarkSurroundings(element) {
  // A canvas turns any CSS colour into red, green and blue.
  const context = /** @type {OffscreenCanvasRenderingContext2D} */ (
    new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true })
  );
  context.fillStyle = getComputedStyle(element).color;
  context.fillRect(0, 0, 1, 1);
  const [red, green, blue] = context.getImageData(0, 0, 1, 1).data;
  return 0.3 * red + 0.6 * green + 0.1 * blue > 140;
}

/**
 * Calls back when the system's scheme changes or the page's own switch is thrown.
 * @param {() => void} callback
 * @param {AbortSignal} signal
 */
export function onSurroundingsChange(callback, signal) {
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", callback, { signal });
  const observer = new MutationObserver(callback);
  for (const root of [document.documentElement, document.body]) observer.observe(root, { attributes: true });
  signal.addEventListener("abort", () => observer.disconnect());
}
