// A chart as a file for print: light colours at a fixed width, whatever the screen shows.
import { h } from "../dom.js";
import { png } from "./png.js";

/** @import { Picture } from "#wasm" */

const CSS_PIXELS_PER_INCH = 96;
const DOTS_PER_INCH = 384;

const printWidth = (/** @type {Picture} */ picture) => (picture.panels > 1 ? 680 : 520);

/**
 * @param {Picture} picture
 * @param {string} link
 */
export function toSvg(picture, link) {
  return picture.svg(printWidth(picture), link);
}

/**
 * @param {Picture} picture
 * @param {string} link
 */
export function toPng(picture, link) {
  const canvas = h("canvas");
  picture.draw(canvas, printWidth(picture), DOTS_PER_INCH / CSS_PIXELS_PER_INCH, false);
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.globalCompositeOperation = "destination-over";
  context.fillStyle = "white";
  context.fillRect(0, 0, canvas.width, canvas.height);
  return png(canvas, link, DOTS_PER_INCH);
}
