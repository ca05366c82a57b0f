// Times the playground in real browsers.
import { launch } from "../browser.js";
import { dist } from "../build.js";
import { serve } from "../server.js";
import { hardCoded } from "./loops.js";
import { compareRates, duration, heading, LEARNED, LONG_RUN, learning, longRun, row } from "./table.js";

/** @import { Page } from "puppeteer-core" */

/**
 * Opens a fresh tab, and passes it and the site's address to `measure`.
 * @template T
 * @param {import("../browser.js").BrowserName} name
 * @param {(page: Page, site: string) => Promise<T>} measure
 */
export async function inBrowser(name, measure) {
  const [server, browser] = await Promise.all([serve(dist), launch(name)]);
  try {
    const page = await browser.newPage();
    await page.setViewport({ width: 1280, height: 800 });
    await page.goto(`${server.url}#model=forest&embed=1`);
    await page.waitForSelector("longrun-figure[data-state=done]");
    return await measure(page, server.url);
  } finally {
    await browser.close();
    server.close();
  }
}

/**
 * The best time from giving a new element a link to its result. Seeds differ, so nothing comes from a cache.
 * @param {Page} page
 * @param {string} link
 */
export function timeInElement(page, link, rounds = 4) {
  return page.evaluate(
    async (link, rounds) => {
      let best = Infinity;
      for (let seed = 1; seed <= rounds; seed++) {
        const figure = /** @type {any} */ (document.createElement("longrun-figure"));
        figure.setAttribute("link", `${link}&seed=${seed}`);
        figure.setAttribute("figures", "results");
        const began = performance.now();
        document.body.append(figure);
        await figure.run();
        best = Math.min(best, performance.now() - began);
        figure.remove();
      }
      return best / 1000;
    },
    link,
    rounds,
  );
}

/** @type {(page: Page, model: string) => Promise<number>} */
const hardCodedRate = (page, model) =>
  page.evaluate(
    (code) =>
      new Promise((resolve) => {
        new Worker(URL.createObjectURL(new Blob([code]))).onmessage = ({ data }) => resolve(data);
      }),
    `postMessage((${hardCoded})(${JSON.stringify({ model, steps: 1e7 })}))`,
  );

export async function learningInBrowsers() {
  heading(
    "Q-learning in the browser, in million updates a second",
    "Job",
    "Longrun",
    "Hard-coded JavaScript",
    "Ratio",
  );
  for (const name of /** @type {const} */ (["chromium", "firefox"])) {
    await inBrowser(name, async (page) => {
      for (const model of /** @type {(keyof typeof LEARNED)[]} */ (Object.keys(LEARNED))) {
        const theirs = await hardCodedRate(page, model);
        for (const [replicas, steps] of [
          [16, 1e7],
          [1, 5e7],
        ]) {
          const seconds = await timeInElement(page, learning(model, steps, replicas), 2);
          compareRates(
            `${model}, ${replicas === 1 ? "1 replica" : "16 replicas"}, ${name}`,
            (steps * replicas) / seconds,
            theirs,
          );
        }
      }
      const seconds = await timeInElement(page, longRun(), 2);
      compareRates(
        `one long \`evaluate\` run, ${name}`,
        LONG_RUN / seconds,
        await hardCodedRate(page, "long-run"),
      );
    });
  }
}

/** Runs in the page before its own scripts, and notes when things happen. */
function watch() {
  const seen = { drawn: new Map(), done: 0, longestTask: 0 };
  Object.assign(globalThis, { seen });
  const { stroke } = CanvasRenderingContext2D.prototype;
  CanvasRenderingContext2D.prototype.stroke = function (/** @type {any[]} */ ...path) {
    if (!seen.drawn.has(this.canvas)) seen.drawn.set(this.canvas, performance.now());
    stroke.apply(this, /** @type {any} */ (path));
  };
  new PerformanceObserver((tasks) => {
    for (const { duration } of tasks.getEntries()) seen.longestTask = Math.max(seen.longestTask, duration);
  }).observe({ type: "longtask" });
  new MutationObserver(() => {
    if (document.querySelector("longrun-figure[data-state=done]")) seen.done ||= performance.now();
  }).observe(document, { subtree: true, attributeFilter: ["data-state"] });
}

/** @param {number[]} values */
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** @type {(page: Page, address: string) => Promise<void>} */
async function open(page, address) {
  await page.goto("about:blank");
  // The last page's workers and compilations take a moment to wind down.
  await new Promise((go) => setTimeout(go, 1500));
  await page.goto(address);
}

/** @param {string} cores */
export function responsiveness(cores) {
  heading(`The page in Chromium, on ${cores}`, "Event", "Time");
  return inBrowser("chromium", async (page, site) => {
    await page.evaluateOnNewDocument(watch);
    /** @type {unknown[]} */
    const loads = [];
    for (let round = 0; round < 5; round++) {
      await open(page, site);
      await page.waitForFunction("seen.done", { polling: 500 });
      loads.push(
        await page.evaluate(
          "[Math.min(...seen.drawn.values()), Math.max(...seen.drawn.values()), seen.done]",
        ),
      );
    }
    ["the first figure", "every figure", "the last number of the last figure"].forEach((what, at) => {
      row(
        `From navigation to ${what}`,
        duration(median(loads.map((times) => /** @type {number[]} */ (times)[at])) / 1000),
      );
    });

    await open(page, `${site}#verb=learn&model=case-study&steps=1e8`);
    await page.waitForSelector("longrun-figure[data-state]");
    await page.evaluate("void document.querySelector('longrun-figure').run()");
    await page.waitForFunction("seen.drawn.size", { polling: 500 });
    const [longest, frames] = await page.evaluate(async () => {
      const { seen } = /** @type {any} */ (globalThis);
      seen.longestTask = 0;
      let frames = 0;
      for (const end = performance.now() + 4000; performance.now() < end; frames++) {
        await new Promise(requestAnimationFrame);
      }
      return [seen.longestTask, frames / 4];
    });
    row("The longest main-thread task while learning", longest ? duration(longest / 1000) : "under 50 ms");
    row("Frames a second while learning", `${Math.round(frames)}`);

    await open(page, `${site}#verb=solve&model=case-study&bins=20`);
    const moves = [];
    for (let reset = 11; reset < 20; reset++) {
      await page.waitForSelector("longrun-figure[data-state=done]");
      moves.push(
        await page.$eval(
          "longrun-figure",
          async (/** @type {any} */ figure, reset) => {
            const { drawn } = /** @type {any} */ (globalThis).seen;
            drawn.clear();
            const began = performance.now();
            figure.set({ "set.reset": reset / 100 });
            await new Promise((go) => setTimeout(go, 300));
            return Math.min(...drawn.values()) - began;
          },
          reset,
        ),
      );
    }
    row("From a slider to the exact solution's figure", duration(median(moves) / 1000));
    const sweep = await timeInElement(page, "#verb=sweep&model=case-study&bins=1..64&levels=3,5");
    row("The graded sweep of 1 to 64 bins, for 3 and 5 actions", duration(sweep));
  });
}
