// Where an element finds itself: in view or not, on a light or a dark page, on a screen or on paper.
import { inDarkSurroundings } from "./theme.js";

/** @typedef {{ dark: boolean, fit: boolean, printing: boolean, pixelRatio: number }} Look */

/** An element this near to the window counts as in view, so that it has run by the time that it is. */
const MARGIN = "200px";

export class Surroundings {
  inView = false;
  #printing = false;
  #element;

  /** @param {HTMLElement} element */
  constructor(element) {
    this.#element = element;
  }

  /**
   * @param {"light" | "dark"} [theme] the one that the link insists on
   * @returns {Look}
   */
  look(theme) {
    return {
      dark: !this.#printing && (theme ? theme === "dark" : inDarkSurroundings(this.#element)),
      fit: this.#element.hasAttribute("fit"),
      printing: this.#printing,
      pixelRatio: devicePixelRatio,
    };
  }

  /**
   * @param {{ onSight: () => void, onLook: () => void, onPrint: (printing: boolean) => void }} callbacks
   * @param {AbortSignal} signal
   */
  watch({ onSight, onLook, onPrint }, signal) {
    const sight = new IntersectionObserver(
      (entries) => {
        this.inView = Boolean(entries.at(-1)?.isIntersecting);
        if (this.inView) onLook();
        onSight();
      },
      { rootMargin: MARGIN },
    );
    sight.observe(this.#element);

    // A page's own switch between light and dark is an attribute of one of its roots.
    const switches = new MutationObserver(onLook);
    for (const root of [document.documentElement, document.body])
      root && switches.observe(root, { attributes: true });
    switches.observe(this.#element, { attributeFilter: ["fit"] });
    signal.addEventListener("abort", () => [sight, switches].map((observer) => observer.disconnect()));

    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", onLook, { signal });
    // Zooming changes the pixel density, and always comes with a resize.
    addEventListener("resize", onLook, { signal });
    const print = (/** @type {Event} */ { type }) => {
      this.#printing = type === "beforeprint";
      onPrint(this.#printing);
    };
    for (const type of ["beforeprint", "afterprint"]) addEventListener(type, print, { signal });
  }
}
