// <longrun-figure>: an experiment, its controls and its live figures. docs/embedding.md describes its use.
import { reportJson, Setup } from "#wasm";
import { loadEngine } from "../engine/load.js";
import { openPool } from "../engine/pool.js";
import { toProblem } from "../engine/problem.js";
import { readMarkup } from "./attributes.js";
import { Controls } from "./controls.js";
import { drawPending, onFrame } from "./frames.js";
import { Session } from "./session.js";
import { Shell } from "./shell.js";
import { Stage } from "./stage.js";
import { inDarkSurroundings, onSurroundingsChange } from "./theme.js";
import { Transport } from "./transport.js";

/** @import { Changes, Control, Description, Problem } from "../engine/types.js" */

const PRINT_WAIT_MS = 1500;

export class LongrunFigure extends HTMLElement {
  /** @type {Setup | undefined} */
  #setup;
  /** @type {Description | undefined} */
  #description;
  /** @type {Problem | undefined} */
  #problem;
  /** @type {File | undefined} */
  #file;
  /** @type {Control[]} */
  controls = [];
  /** Whether someone here asked for this experiment. If only a link did, long work waits for a click. */
  #consent = false;
  /** Whether the engine has started. */
  #usable = false;
  #paused = false;
  #inView = false;
  #printing = false;
  /** Callers of `run` who await the result. @type {{ resolve: (result: any) => void, reject: (why: Error) => void }[]} */
  #callers = [];
  /** @type {AbortController | undefined} */
  #connection;
  /** The markup as it was last read. @type {string | undefined} */
  #markup;
  /** Settles once the markup has been read. Changes wait for it, and so keep their order. */
  #ready = Promise.resolve();

  #controlsView = new Controls((changes) => this.set(changes));
  #stage = new Stage(() => this.shareLink());
  #transport = new Transport({
    run: () => this.#resume(),
    pause: () => this.pause(),
    step: () => this.step(),
    replay: () => this.reset(),
    pin: () => {
      this.#stage.togglePin();
      onFrame(this.#showState);
    },
  });
  #shell = new Shell(this, {
    controls: this.#controlsView.element,
    transport: this.#transport.element,
    stage: this.#stage.element,
    proceed: () => {
      this.#resume();
      this.#transport.focus();
    },
  });

  /** The experiment and the view, as a link's fragment. Setting it opens another. */
  get link() {
    return this.#setup?.link() ?? this.getAttribute("link") ?? "";
  }

  set link(link) {
    this.setAttribute("link", link);
  }

  /** The same object as the command line's `--json`, once the run has ended. */
  get result() {
    const job = this.#stage.session?.main;
    return job?.done && job.report ? JSON.parse(reportJson(job.report)) : undefined;
  }

  /** Whether the result is the one that the link's sender got, in words, if the link says. */
  get verdict() {
    return this.dataset.fingerprint && this.#setup?.verdict(this.dataset.fingerprint);
  }

  get description() {
    return this.#description;
  }

  get usable() {
    return this.#usable;
  }

  get plan() {
    return this.#stage.session?.plan;
  }

  /** @param {Changes} changes by the keys of links */
  async set(changes) {
    this.#paused = false;
    await this.#ready;
    this.#consent = true;
    this.#open(() => this.#setup?.with(changes) ?? new Setup("", changes));
  }

  /**
   * Makes a CSV file the experiment's log or policy table.
   * @param {File} file
   */
  async attach(file) {
    this.#paused = false;
    await this.#ready;
    this.#consent = true;
    this.#file = file;
    this.#open(() => (this.#setup ?? new Setup("")).withFile(file.name));
  }

  /** Runs, even out of view, and resolves to the result. */
  async run() {
    await this.#ready;
    return new Promise((resolve, reject) => {
      this.#callers.push({ resolve, reject });
      this.#consent = true;
      this.#setPaused(false);
      this.#answerCallers();
    });
  }

  pause() {
    this.#setPaused(true);
  }

  /** Does one slice of work and pauses. After the end, it begins again. */
  step() {
    this.#consent = true;
    this.pause();
    if (this.#stage.session?.done) this.reset();
    this.#stage.session?.step();
  }

  /** Replays the same run from its start. */
  reset() {
    this.#consent = true;
    this.#start({ fresh: true });
  }

  /**
   * The link with the engine's version and the result's fingerprint.
   * @param {Changes} [view]
   */
  shareLink(view = {}) {
    return this.#setup?.shareLink(view, this.dataset.fingerprint) ?? this.link;
  }

  connectedCallback() {
    this.#connection = new AbortController();
    const { signal } = this.#connection;
    const markup = new MutationObserver((records) => this.#markupChanged(records));
    markup.observe(this, { attributes: true, childList: true, characterData: true, subtree: true });
    const sight = new IntersectionObserver(
      (entries) => {
        this.#inView = Boolean(entries.at(-1)?.isIntersecting);
        if (this.#inView) this.#restyle();
        this.#pace();
      },
      { rootMargin: "200px" },
    );
    sight.observe(this);
    signal.addEventListener("abort", () => [markup, sight].map((observer) => observer.disconnect()));
    onSurroundingsChange(() => this.#restyle(), signal);
    // Zooming changes the pixel density, and always comes with a resize.
    addEventListener("resize", () => this.#restyle(), { signal });
    addEventListener("beforeprint", () => this.#print(true), { signal });
    addEventListener("afterprint", () => this.#print(false), { signal });

    this.#ready = Promise.all([openPool(loadEngine()), documentParsed()]).then(
      () => {
        this.#usable = true;
        if (this.#markup) this.#start();
        else this.#readMarkup();
      },
      (thrown) => this.#fail(toProblem(thrown)),
    );
  }

  disconnectedCallback() {
    this.#connection?.abort();
    this.#replaceSession();
    this.#stage.clear();
  }

  /** @param {MutationRecord[]} records */
  #markupChanged(records) {
    if (this.#markup === undefined) return;
    const changed = (/** @type {string} */ name) =>
      records.some(({ target, attributeName }) => target === this && attributeName === name);
    // Setting the same link again undoes what the controls have changed since.
    if (changed("link")) this.#paused = false;
    if (changed("link") || JSON.stringify(readMarkup(this)) !== this.#markup) this.#readMarkup();
    if (changed("fit")) this.#restyle();
  }

  #readMarkup() {
    const { link, changes } = readMarkup(this);
    this.#markup = JSON.stringify({ link, changes });
    // No control may go on from an earlier experiment as if it were this link's.
    this.#setup?.free();
    this.#setup = this.#description = undefined;
    this.controls = [];
    this.#consent = false;
    this.#open(() => new Setup(link, changes));
  }

  /** @param {() => Setup} make */
  #open(make) {
    if (!this.#usable) return;
    try {
      const setup = make();
      this.#setup?.free();
      this.#setup = setup;
    } catch (thrown) {
      if (!this.#setup) this.#showControls();
      return this.#fail(toProblem(thrown));
    }
    this.#description = this.#setup.describe();
    this.#restyle();
    this.#start();
  }

  /** @param {{ fresh?: boolean }} [options] */
  #start({ fresh } = {}) {
    if (!this.#setup || !this.isConnected) return;
    let session;
    try {
      // Before the plan, which may fail for a reason that a control can mend.
      this.controls = this.#setup.controls();
      this.#showControls();
      session = new Session(this.#setup, (link) => this.#hear(link), { file: this.#file, fresh });
    } catch (thrown) {
      this.#replaceSession();
      this.dispatchEvent(new Event("change"));
      return this.#fail(toProblem(thrown));
    }
    this.#replaceSession(session);
    this.#shell.setTitle(session.plan.title);
    this.dispatchEvent(new Event("change"));
    this.#hear(session.plan.link);
  }

  /**
   * @param {Session} [session]
   * @param {Problem} [problem]
   */
  #replaceSession(session, problem) {
    const old = this.#stage.session;
    this.#stage.show(session);
    this.#problem = problem;
    this.#shell.showProblem(problem);
    delete this.dataset.fingerprint;
    this.#pace();
    // Closed last, so that runs which the two sessions share go on undisturbed.
    old?.close();
  }

  /** @param {Problem} problem */
  #fail(problem) {
    this.#replaceSession(undefined, problem);
    this.dispatchEvent(new CustomEvent("problem", { detail: problem }));
    this.#answerCallers();
  }

  /** @param {string} link of the run that has news */
  #hear(link) {
    const { session } = this.#stage;
    if (!session) return;
    if (session.main.problem) return this.#fail(session.main.problem);
    this.#stage.invalidate(link);
    onFrame(this.#showState);
    if (link !== session.plan.link || !session.main.done) return;
    this.dataset.fingerprint = session.board.fingerprint();
    this.#answerCallers();
    // A large result is slow to write out, so that waits until someone asks for it.
    const { report } = session.main;
    const detail = { get: () => report && JSON.parse(reportJson(report)) };
    this.dispatchEvent(Object.defineProperty(new CustomEvent("done", { bubbles: true }), "detail", detail));
  }

  #answerCallers() {
    if (!this.#problem && !this.#stage.session?.main.done) return;
    for (const { resolve, reject } of this.#callers.splice(0)) {
      if (this.#problem) reject(Object.assign(new Error(), this.#problem));
      else resolve(this.result);
    }
    this.#pace();
  }

  #resume() {
    this.#consent = true;
    if (this.#problem || this.#stage.session?.done) this.reset();
    this.#setPaused(false);
  }

  /** @param {boolean} paused */
  #setPaused(paused) {
    this.#paused = paused;
    this.#pace();
  }

  /** The estimate of the work that awaits a click. */
  get #heldFor() {
    const { session } = this.#stage;
    return this.#consent || session?.done ? undefined : session?.plan.longWork;
  }

  get #isActive() {
    return !this.#paused && !this.#heldFor && (this.#inView || this.#callers.length > 0);
  }

  #pace() {
    this.#stage.session?.setActive(this.#isActive);
    this.#shell.showLongWork(this.#heldFor);
    if (this.dataset.state === "done" && !this.#stage.session?.done) this.dataset.state = "waiting";
    onFrame(this.#showState);
  }

  #showState = () => {
    const { session, pin } = this.#stage;
    const jobs = session?.jobs() ?? [];
    if (session?.done && !this.#stage.isDrawn) return onFrame(this.#showState);
    const going = this.#paused ? "paused" : this.#isActive ? "running" : "waiting";
    const state = this.#problem ? "error" : session?.done ? "done" : this.#heldFor ? "held" : going;
    const progress = jobs.reduce((sum, job) => sum + job.progress / jobs.length, 0);
    this.dataset.state = state;
    this.#transport.show({
      state,
      progress: session?.done ? 1 : progress,
      pinned: Boolean(pin),
      finished: Boolean(session?.main.done),
    });
  };

  #restyle() {
    const theme = this.#printing ? "light" : this.#description?.theme;
    const look = {
      dark: theme === "dark" || (theme !== "light" && inDarkSurroundings(this)),
      fit: this.hasAttribute("fit"),
      printing: this.#printing,
      pixelRatio: devicePixelRatio,
    };
    if (JSON.stringify(look) === JSON.stringify(this.#stage.look)) return;
    this.#stage.look = look;
    this.#shell.setFlags({ dark: look.dark });
    this.#showControls();
    this.#stage.invalidate();
  }

  #showControls() {
    const all = this.#description?.offersEverything;
    const { fit } = this.#stage.look;
    this.#shell.setFlags({ sidebar: all && !fit });
    this.#controlsView.show(this.controls, { folded: all && fit });
  }

  /** @param {boolean} printing */
  #print(printing) {
    this.#printing = printing;
    if (printing && !this.#heldFor) this.#stage.session?.hurry(PRINT_WAIT_MS);
    this.#restyle();
    drawPending();
  }
}

function documentParsed() {
  if (document.readyState !== "loading") return;
  return new Promise((resolve) => document.addEventListener("readystatechange", resolve, { once: true }));
}
