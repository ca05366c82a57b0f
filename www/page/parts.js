// The fixed parts of index.html that several files use.
import { fill, prose } from "../dom.js";

/** @import { LongrunFigure } from "../element/figure.js" */

export const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));

export const figure = /** @type {LongrunFigure} */ (document.querySelector("longrun-figure"));

/** @type {typeof import("../element/library.js").library} */
export const library = /** @type {any} */ (figure.constructor).library;

/** @param {string} [text] */
export function notify(text = "") {
  fill(byId("notice"), ...prose(text));
}
