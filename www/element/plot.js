// A chart on a canvas, with a read-out under the pointer.
import { fill, h } from "../dom.js";

/** @import { Picture } from "#wasm" */

/** In CSS pixels, for an element that is hidden. */
const UNKNOWN_WIDTH = 700;
const PRINT_PIXEL_RATIO = 3;

export class Plot {
  #canvas = h("canvas", {
    role: "img",
    hidden: true,
    onpointermove: (event) => this.#point(event),
    onpointerdown: (event) => this.#point(event),
    onpointerleave: (event) => event.pointerType === "mouse" && this.#point(),
  });
  #dot = h("div", { class: "dot", hidden: true });
  #tip = h("div", { class: "tip", hidden: true });
  element = h("div", { class: "plot" }, this.#canvas, this.#dot, this.#tip);
  /** @type {Picture | undefined} */
  #picture;
  #zoom = 1;
  /** Kept so that the read-out follows a curve that is still being drawn. @type {number[] | undefined} */
  #pointer;

  get isEmpty() {
    return !this.#picture;
  }

  /**
   * Takes ownership of the picture.
   * @param {Picture} picture
   * @param {import("./surroundings.js").Look} look
   * @param {number} [fixedWidth] by default, all that there is room for
   */
  show(picture, { dark, fit, printing, pixelRatio }, fixedWidth) {
    this.#picture?.free();
    this.#picture = picture;
    const { offsetWidth, clientHeight } = this.element;
    // Whole pixels keep lines sharp.
    const room = Math.floor(Number.parseFloat(getComputedStyle(this.element).width)) || UNKNOWN_WIDTH;
    const width = fixedWidth ?? room;
    // Slide decks magnify their contents with a transform.
    const magnification = Math.max(1, this.element.getBoundingClientRect().width / (offsetWidth + 1));
    const density = printing ? PRINT_PIXEL_RATIO : pixelRatio * magnification;
    this.#zoom = fit ? picture.fit(width, clientHeight) : 1;
    picture.draw(this.#canvas, width / this.#zoom, density * this.#zoom, dark);
    this.#canvas.style.width = `${width}px`;
    this.#canvas.ariaLabel = picture.summary();
    this.#canvas.hidden = false;
    this.#readOut();
  }

  clear() {
    this.#picture?.free();
    this.#picture = undefined;
    this.#canvas.hidden = true;
    this.#readOut();
  }

  /** @param {PointerEvent} [event] */
  #point(event) {
    this.#pointer = event && [event.offsetX, event.offsetY];
    this.#readOut();
  }

  #readOut() {
    const at = this.#pointer?.map((offset) => offset / this.#zoom);
    /** @type {{ lines: string[], x: number, y: number } | undefined} */
    const found = at && this.#picture?.readOut(at[0], at[1]);
    this.#dot.hidden = this.#tip.hidden = !found;
    if (!found) return;
    const [x, y] = [found.x * this.#zoom, found.y * this.#zoom];
    fill(this.#tip, ...found.lines.map((line) => h("div", {}, line)));

    this.#dot.style.translate = `${x}px ${y}px`;
    const { offsetWidth: width, offsetHeight: height } = this.#tip;
    const left = x + 12 + width <= this.element.clientWidth ? x + 12 : Math.max(0, x - 12 - width);
    this.#tip.style.translate = `${left}px ${y - 10 - height >= 0 ? y - 10 - height : y + 10}px`;
  }
}
