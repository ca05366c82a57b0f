// A chart on a canvas, with a read-out under the pointer.
import { fill, h } from "../dom.js";

/** @import { Picture } from "#wasm" */

/** Wider than this, a chart that must fill a frame is magnified, as a slide needs. */
const WIDEST_FITTED = 720;

export class Plot {
  #canvas = h("canvas", {
    role: "img",
    hidden: true,
    onpointermove: (event) => this.#readOut(event),
    onpointerdown: (event) => this.#readOut(event),
    onpointerleave: (event) => event.pointerType === "mouse" && this.#clearReadOut(),
  });
  #dot = h("div", { class: "dot", hidden: true });
  #tip = h("div", { class: "tip", hidden: true });
  element = h("div", { class: "plot" }, this.#canvas, this.#dot, this.#tip);
  /** @type {Picture | undefined} */
  #picture;
  #zoom = 1;

  get isEmpty() {
    return !this.#picture;
  }

  /**
   * Takes ownership of the picture.
   * @param {Picture} picture
   * @param {{ dark: boolean, fit: boolean, pixelRatio: number }} look
   */
  show(picture, { dark, fit, pixelRatio }) {
    this.#picture?.free();
    this.#picture = picture;
    // A hidden element has no width, but may yet be printed.
    const room = this.element.clientWidth || WIDEST_FITTED;
    this.#zoom = fit ? zoomToFit(picture, room, this.element.clientHeight) : 1;
    picture.draw(this.#canvas, room / this.#zoom, pixelRatio * this.#zoom, dark);
    this.#canvas.ariaLabel = picture.summary();
    this.#canvas.hidden = false;
    this.#clearReadOut();
  }

  clear() {
    this.#picture?.free();
    this.#picture = undefined;
    this.#canvas.hidden = true;
    this.#clearReadOut();
  }

  /** @param {PointerEvent} event */
  #readOut({ offsetX, offsetY }) {
    /** @type {{ lines: string[], x: number, y: number } | undefined} */
    const found = this.#picture?.readOut(offsetX / this.#zoom, offsetY / this.#zoom);
    if (!found) return this.#clearReadOut();
    const [x, y] = [found.x * this.#zoom, found.y * this.#zoom];
    fill(this.#tip, ...found.lines.map((line) => h("div", {}, line)));
    this.#dot.hidden = this.#tip.hidden = false;
    this.#dot.style.translate = `${x}px ${y}px`;
    const { offsetWidth: width, offsetHeight: height } = this.#tip;
    const left = x + 12 + width <= this.element.clientWidth ? x + 12 : Math.max(0, x - 12 - width);
    this.#tip.style.translate = `${left}px ${y - 10 - height >= 0 ? y - 10 - height : y + 10}px`;
  }

  #clearReadOut() {
    this.#dot.hidden = this.#tip.hidden = true;
  }
}

/**
 * The largest magnification at which the chart, laid out across the whole width, is no higher than the room.
 * @param {Picture} picture
 * @param {number} width
 * @param {number} height
 */
function zoomToFit(picture, width, height) {
  let zoom = Math.max(1, width / WIDEST_FITTED);
  while (zoom > 0.5 && picture.heightFor(width / zoom) * zoom > height) zoom *= 0.94;
  return zoom;
}
