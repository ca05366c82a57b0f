// Whether the page around an element is dark. The system's preference is no guide: many pages ignore it.

/** @type {Map<string, boolean>} */
const isLight = new Map();

/**
 * @param {Element} element
 * @returns {boolean} whether the text around it is light
 */
export function inDarkSurroundings(element) {
  const { color } = getComputedStyle(element);
  if (!isLight.has(color)) isLight.set(color, brightness(color) > 140);
  return Boolean(isLight.get(color));
}

/** @param {string} colour in any of CSS's notations, which a canvas turns into red, green and blue */
function brightness(colour) {
  const context = /** @type {OffscreenCanvasRenderingContext2D} */ (
    new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true })
  );
  context.fillStyle = colour;
  context.fillRect(0, 0, 1, 1);
  const [red, green, blue] = context.getImageData(0, 0, 1, 1).data;
  return 0.3 * red + 0.6 * green + 0.1 * blue;
}
