// What the playground needs of the engine besides the element. Usable once an element has started.
import { gallery, thumbnail, vocabulary } from "#wasm";
import { Watch } from "../engine/jobs.js";
import { linkWith } from "../engine/link.js";
import { onFrame } from "./frames.js";

/** @import { Example, Word } from "../engine/types.js" */

/** Thumbnails start after everything that a figure needs. */
const THUMBNAIL_RANK = 1000;

export const library = {
  /** @type {() => Example[]} */
  gallery: () => gallery(),

  /** @type {() => Word[]} */
  vocabulary: () => vocabulary(),

  /** @param {string} source a model's text */
  linkTo: (source) => linkWith("", { source }),

  /**
   * Runs an experiment without grading it, and passes on a small SVG picture of each report.
   * @param {string} link
   * @param {boolean} dark
   * @param {(svg: string) => void} show
   * @returns {() => void} stops it
   */
  sketch(link, dark, show) {
    const draw = () => watch.job.report && show(thumbnail(watch.job.report, dark));
    const look = () => onFrame(draw);
    const watch = new Watch(linkWith(link, { "no-grade": true }), look, { rank: THUMBNAIL_RANK });
    watch.setActive(true);
    look();
    return () => watch.close();
  },
};
