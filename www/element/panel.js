// One figure: its title, plot, caption, frames and slices, data table and exports.
import { button, download, fill, h, prose, slug } from "../dom.js";
import { toProblem } from "../engine/problem.js";
import { toPng, toSvg } from "./exports.js";
import { isPending, onFrame, whenRested } from "./frames.js";
import { iconButton } from "./icons.js";
import { menu } from "./menu.js";
import { Plot } from "./plot.js";
import { PagedTable } from "./table.js";

/** @import { Picture } from "#wasm" */
/** @import { Planned } from "../engine/types.js" */
/** @import { Stage } from "./stage.js" */

/** About the width of printed text, in CSS pixels. */
const PAPER_WIDTH = 700;

export class Panel {
  #stage;
  #planned;
  /** The chosen frame; by default the last. @type {number | undefined} */
  #frame;
  #slice = 0;

  #title = h("span", { class: "figure-title" });
  #caption = h("figcaption");
  #message = h("p", { class: "message" });
  #plot = new Plot();
  #frames = h("input", { type: "range", min: 0, "aria-label": "Iteration", oninput: () => this.#seek(0) });
  #frameName = h("span");
  #scrubber = h(
    "div",
    { class: "row scrubber", hidden: true },
    iconButton("back", "Previous iteration", () => this.#seek(-1)),
    this.#frames,
    iconButton("forward", "Next iteration", () => this.#seek(1)),
    this.#frameName,
  );
  #slices = h("select", {
    "aria-label": "Slice",
    hidden: true,
    onchange: () => {
      this.#slice = this.#slices.selectedIndex;
      this.invalidate();
    },
  });
  #table = new PagedTable(
    () => `Data of ${this.#planned.title}`,
    () => this.#withPicture((picture) => picture.table()),
    () => this.#fileName("csv"),
  );
  #resizes = new ResizeObserver(() => this.#resized());
  #drawnSize = "";
  #sight = new IntersectionObserver((entries) => {
    this.#inView = Boolean(entries.at(-1)?.isIntersecting);
    if (this.#inView && this.#isBehind) this.invalidate();
  });
  #inView = true;
  /** Whether a preview was skipped. */
  #isBehind = false;

  /**
   * @param {Stage} stage
   * @param {Planned} planned
   */
  constructor(stage, planned) {
    this.#stage = stage;
    this.#planned = planned;
    const actions = menu(
      "Data and export",
      button("Show or hide the data", () => this.#table.toggle(Boolean(this.#table.element.hidden))),
      button("Save as SVG", () => this.#save("svg", toSvg)),
      button("Save as PNG", () => this.#save("png", toPng)),
      button("Save the data as CSV", this.#table.save),
    );
    this.element = h(
      "figure",
      { "data-figure": planned.id },
      h("div", { class: "figure-head" }, this.#title, this.#slices, actions),
      this.#plot.element,
      this.#message,
      this.#scrubber,
      this.#table.element,
      this.#caption,
    );
    this.#resizes.observe(this.#plot.element);
    this.#sight.observe(this.element);
  }

  get needs() {
    return this.#planned.needs;
  }

  /**
   * Moves on to a new experiment. The old drawing stays, marked stale, until there is a new one.
   * @param {Planned} planned
   */
  retarget(planned) {
    this.#planned = planned;
    this.element.classList.toggle("wide", planned.wide);
    this.#title.textContent = planned.title;
    fill(this.#caption, ...prose(planned.caption));
    this.markStale();
    this.invalidate();
  }

  markStale() {
    this.element.classList.toggle("stale", !this.#plot.isEmpty);
  }

  invalidate() {
    onFrame(this.#draw);
  }

  /** Shows the latest reports: at once if they are the first or the last, and otherwise when there is time. */
  update() {
    const isCurrent = !this.#plot.isEmpty && !this.element.classList.contains("stale");
    const isRunning = this.#stage.session?.jobs(this.needs).some((job) => !job.done);
    (isCurrent && isRunning ? whenRested : onFrame)(this.#draw);
  }

  get isDrawn() {
    return !isPending(this.#draw);
  }

  close() {
    this.#resizes.disconnect();
    this.#sight.disconnect();
    this.#plot.clear();
    this.element.remove();
  }

  #draw = () => {
    try {
      this.#refresh();
    } catch (thrown) {
      this.markStale();
      fill(this.#message, `This figure could not be drawn: ${toProblem(thrown).message}`);
    }
  };

  #refresh() {
    const { session, look } = this.#stage;
    if (!session || !this.element.isConnected) return;
    const jobs = session.jobs(this.needs);
    const isFinal = jobs.every((job) => job.done);
    // Out of view, one preview holds the figure's place until the final result.
    this.#isBehind = !this.#inView && !isFinal && !this.#plot.isEmpty && !look.printing;
    if (this.#isBehind) return;
    const problem = jobs.find((job) => job.problem)?.problem;
    const isAwaited = !isFinal && jobs.every((job) => !job.report);
    const picture = isAwaited ? undefined : this.#picture();
    fill(this.#message, ...(problem && !session.main.problem ? prose(problem.message) : []));
    // A figure may turn out to have nothing to say about this model.
    this.element.hidden = isFinal && !picture && !problem;
    if (session.main.problem && !picture) return;

    if (picture) {
      this.#offer(picture);
      this.#plot.show(picture, look, look.printing && !look.fit ? this.#printedWidth() : undefined);
      this.#drawnSize = this.#size();
    } else if (isFinal) {
      this.#plot.clear();
    }
    if (picture || isFinal) this.element.classList.remove("stale");
    this.element.ariaBusy = String(!isFinal);
    this.#table.refresh();
  }

  /** Printing begins before the page is laid out on paper, where figures go two to a row. */
  #printedWidth() {
    const hasRowToItself = getComputedStyle(this.element).gridColumnEnd === "-1";
    return hasRowToItself ? PAPER_WIDTH : PAPER_WIDTH / 2;
  }

  #size() {
    const { clientWidth, clientHeight } = this.#plot.element;
    return `${clientWidth} ${this.#stage.look.fit && clientHeight}`;
  }

  #resized() {
    if (!this.#plot.isEmpty && this.#size() !== this.#drawnSize) this.invalidate();
  }

  /** @param {Picture} picture */
  #offer({ frames, slices }) {
    this.#scrubber.hidden = frames < 2;
    this.#frames.max = String(frames - 1);
    this.#frames.value = String(this.#frame ?? frames - 1);
    this.#frameName.textContent = `${this.#frames.valueAsNumber + 1} of ${frames}`;
    this.#slices.hidden = slices.length < 2;
    if ([...this.#slices.options].map(({ text }) => text).join() !== slices.join()) {
      fill(
        this.#slices,
        ...slices.map((name, index) => h("option", { selected: index === this.#slice }, name)),
      );
    }
  }

  /** @param {number} offset from where the slider stands */
  #seek(offset) {
    this.#frames.valueAsNumber += offset;
    this.#frame = this.#frames.value === this.#frames.max ? undefined : this.#frames.valueAsNumber;
    this.invalidate();
  }

  #picture() {
    return this.#stage.session?.board.picture(this.#planned.id, this.#frame, this.#slice);
  }

  /**
   * @template Result
   * @param {(picture: Picture) => Result} use
   */
  #withPicture(use) {
    const picture = this.#picture();
    const result = picture && use(picture);
    picture?.free();
    return result;
  }

  /**
   * @param {string} extension
   * @param {(picture: Picture, link: string) => BlobPart | Promise<BlobPart>} write
   */
  async #save(extension, write) {
    const content = await this.#withPicture((picture) => write(picture, this.#stage.shareLink()));
    if (content) download(this.#fileName(extension), content);
  }

  #fileName(/** @type {string} */ extension) {
    return `${slug(this.#planned.title)}.${extension}`;
  }
}
