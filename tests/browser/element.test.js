// <longrun-figure> in someone else's page.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  call,
  commandLine,
  documented,
  ENDLESS,
  fingerprint,
  LEARN,
  publish,
  reaches,
  SOLVE,
  textOf,
  visit,
} from "./harness.js";

const notes = (body) => publish(`<script src="longrun.js"></script>${body}`);
const figure = (link, attributes = 'figures="policy,results"') =>
  `<longrun-figure link="${link}" ${attributes}></longrun-figure>`;

const runAll = (page) =>
  page.$$eval("longrun-figure", (figures) => void Promise.allSettled(figures.map((figure) => figure.run())));

test("the documented snippets run, showing only what they ask for", async (t) => {
  const page = await visit(t, publish(documented("html").slice(0, 2).join("")), { height: 1600 });
  await page.waitForSelector("[data-state=done] ~ [data-state=done]");
  const shown = await page.$$eval("longrun-figure", (figures) =>
    figures.map(({ shadowRoot }) =>
      [...shadowRoot.querySelectorAll("figure, .field")].map(({ dataset }) => dataset.figure ?? dataset.key),
    ),
  );
  assert.deepEqual(shown, [
    ["bins", "policy"],
    ["wear", "policy"],
  ]);
});

test("set, run and the done event give the command line's JSON", async (t) => {
  const page = await visit(t, notes(figure(LEARN)));
  await fingerprint(page);
  const seen = await page.$eval("longrun-figure", async (figure) => {
    const event = new Promise((resolve) => figure.addEventListener("done", ({ detail }) => resolve(detail)));
    await figure.set({ bins: 6 });
    const meanwhile = [
      figure.dataset.fingerprint ?? null,
      figure.shadowRoot.querySelector(".results").classList.contains("stale"),
    ];
    return { meanwhile, result: await figure.run(), event: await event };
  });
  const result = commandLine(LEARN.replace("bins=4", "bins=6"));
  assert.deepEqual(seen, { meanwhile: [null, true], result, event: result });
});

test("a misspelt attribute or figure is named, and nothing runs", async (t) => {
  for (const [attributes, name] of [
    ['bims="4"', /bims/],
    ['figures="polcy"', /polcy/],
  ]) {
    const page = await visit(t, notes(figure(SOLVE, attributes)));
    await reaches(page, "error");
    assert.match(await textOf(page, ">>> .problem"), name);
    assert.equal(await page.$("[data-fingerprint]"), null);
  }
});

test("stepping to the end replays the same run", async (t) => {
  const page = await visit(t, notes(figure(LEARN, 'figures="results"')));
  const first = await fingerprint(page);
  const steps = await page.$eval("longrun-figure", async (figure) => {
    let steps = 0;
    do {
      figure.step();
      steps++;
      await new Promise(requestAnimationFrame);
    } while (!figure.dataset.fingerprint);
    return steps;
  });
  assert.ok(steps > 1);
  assert.equal(await fingerprint(page), first);
});

test("twenty figures share a few workers, run only in view, and all print", async (t) => {
  const figures = Array.from({ length: 20 }, (_, index) =>
    figure(`#model=case-study&bins=${index + 2}&no-grade=1`),
  );
  const page = await visit(t, notes(figures.join("")));
  await fingerprint(page);
  assert.equal(await page.$("longrun-figure:last-of-type[data-fingerprint]"), null);
  await page.$eval("longrun-figure:last-of-type", (last) => last.scrollIntoView());
  await fingerprint(page, "longrun-figure:last-of-type");
  assert.ok(page.workers().length <= 4);
  await page.pdf();
  assert.equal((await page.$$(">>> canvas:not([hidden])")).length, 20);
});

test("endless runs on every worker do not starve a short one", async (t) => {
  const endless = [1, 2, 3, 4, 5].map((seed) =>
    figure(`${ENDLESS}&seed=${seed}`, 'figures="results" controls="none"'),
  );
  const page = await visit(t, notes(endless.join("")), { height: 2000 });
  await runAll(page);
  await page.waitForSelector("longrun-figure:last-of-type >>> dd");
  await page.evaluate((html) => document.body.insertAdjacentHTML("afterbegin", html), figure(SOLVE));
  assert.equal(await fingerprint(page), commandLine(SOLVE).fingerprint);
});

test("a worker that dies is reported and replaced", async (t) => {
  const page = await visit(t, notes(figure(ENDLESS, 'figures="results"')));
  await runAll(page);
  await page.waitForSelector(">>> dd");
  for (const worker of page.workers())
    await worker.evaluate("setTimeout(() => { throw Error('out of luck') })");
  await reaches(page, "error");
  assert.match(await textOf(page, ">>> .problem"), /out of luck/);
  page.errors = page.errors.filter((message) => !message.includes("out of luck"));
  await call(page, "set", { steps: 20000, seed: 7 });
  assert.equal(await fingerprint(page), commandLine(LEARN).fingerprint);
});

test("a worker that is stuck is replaced when its run is cancelled", async (t) => {
  const page = await visit(t, notes(figure(ENDLESS, 'figures="results"')));
  await runAll(page);
  await page.waitForSelector(">>> dd");
  for (const worker of page.workers()) {
    const stuck = new Promise((resolve) => page.once("console", resolve));
    await worker.evaluate("setTimeout(() => { console.log('stuck'); for (;;); })");
    await stuck;
  }
  await call(page, "set", { steps: 20000, seed: 7 });
  assert.equal(await fingerprint(page), commandLine(LEARN).fingerprint);
});

test("the page's styles stay out, and its darkness is followed", async (t) => {
  const styles = "<style>body { color: #eee; font: italic 40px serif } p { display: none }</style>";
  const page = await visit(t, notes(styles + figure(SOLVE)));
  await reaches(page, "done");
  const look = await page.$eval(">>> .title", (title) => {
    const { display, fontStyle, colorScheme } = getComputedStyle(title);
    return [display, fontStyle, colorScheme];
  });
  assert.deepEqual(look, ["block", "normal", "dark"]);
});
