// What the playground needs of the engine besides the element. Usable once an element has started.
import { gallery, Setup, thumbnail, vocabulary } from "#wasm";
import { Watch } from "../engine/jobs.js";

/** @import { Example, Word } from "../engine/types.js" */

/** Thumbnails start after everything that a figure needs. */
const THUMBNAIL_RANK = 1000;

export const library = {
  /** @type {() => Example[]} */
  gallery: () => gallery(),

  /** @type {() => Word[]} */
  vocabulary: () => vocabulary(),

  /** @param {string} source a model's text */
  linkTo(source) {
    const setup = new Setup("", { source });
    const link = setup.link();
    setup.free();
    return link;
  },

  /**
   * Runs an experiment only until there is something to sketch, and passes that on as SVG.
   * @param {string} link
   * @param {boolean} dark
   * @param {(svg: string) => void} show
   * @returns {() => void} stops it
   */
  sketch(link, dark, show) {
    const look = () => {
      if (!watch.job.report) return;
      watch.close();
      show(thumbnail(watch.job.report, dark));
    };
    const watch = new Watch(link, look, { rank: THUMBNAIL_RANK });
    watch.setActive(true);
    look();
    return () => watch.close();
  },
};
