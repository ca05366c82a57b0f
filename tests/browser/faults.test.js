// Links that ask too much, and browsers that give too little.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  call,
  commandLine,
  drop,
  ENDLESS,
  fingerprint,
  LEARN,
  linkTo,
  press,
  reaches,
  SOLVE,
  site,
  textOf,
  visit,
} from "./harness.js";

const COIN = "state x in 0..1\ncost = x\nnext x = bernoulli(0.25)\n";

const withScript = (script) => ({ before: (page) => page.evaluateOnNewDocument(script) });

/** Runs a script at the start of the page's first worker. */
const inFirstWorker = (script) =>
  withScript(`{
    const create = URL.createObjectURL, Original = Worker;
    let source, isFirst = true;
    URL.createObjectURL = (blob) => create(source = blob);
    window.Worker = function (url) {
      if (isFirst) url = create(new Blob([${JSON.stringify(script)}, ";", source]));
      isFirst = false;
      return new Original(url);
    };
  }`);

test("a link to long work waits for a click, even to print, and a change by hand does not", async (t) => {
  const page = await visit(t, `${site}${ENDLESS}&figures=results`);
  await reaches(page, "held");
  assert.match(await textOf(page, ">>> .long-work"), /about \d+ minutes/);
  await page.pdf();
  assert.equal(await page.$(">>> dd"), null);
  await press(page, "Run it");
  await page.waitForSelector(">>> dd");
  await press(page, "Pause");
  await reaches(page, "paused");

  await page.goto(`${site}${LEARN}&figures=results`);
  await reaches(page, "done");
  await page.locator(">>> [data-key=steps] input").fill("1e10");
  await page.keyboard.press("Enter");
  await reaches(page, "running");
  await page.goto(`${site}${ENDLESS}&seed=2`);
  await reaches(page, "held");
});

test("a cut, mangled or explosive link is named, and the next link runs", async (t) => {
  const page = await visit(t, "about:blank");
  for (const [link, words] of [
    [linkTo(COIN).slice(0, -9), /damaged.*cut short/s],
    [`${SOLVE}&seed=`, /cut short/],
    [`${SOLVE}&fingerprint=0123456789abcdef).`, /16 hexadecimal digits/],
    [linkTo(Buffer.alloc(5e7, " ")), /longer than the limit/],
  ]) {
    await page.goto(site + link);
    await reaches(page, "error");
    assert.match(await textOf(page, ">>> .problem"), words);
    await page.goto(site + linkTo(COIN));
    await reaches(page, "done");
  }
});

test("a huge title, comment or set of labels does not bury the page", async (t) => {
  const labels = Array.from({ length: 30_000 }, (_, index) => `l${index}`);
  const words = "word ".repeat(60_000);
  const model = `# ${words}\ntitle "${words}"\nstate x in {${labels}}\ncost = 1\nnext x = l0\n`;
  const page = await visit(t, `${site}${linkTo(model)}&figures=results`);
  await reaches(page, "done");
  assert.ok((await page.evaluate(() => document.body.scrollHeight)) < 2000);
});

for (const [lack, script] of [
  ["WebAssembly", "delete WebAssembly"],
  ["SIMD", "WebAssembly.compile = async () => { throw new WebAssembly.CompileError('invalid opcode 0xfd') }"],
]) {
  test(`without ${lack}, the page says what it needs, whatever is tried`, async (t) => {
    const page = await visit(t, site + SOLVE, withScript(script));
    await reaches(page, "error");
    await drop(page, { "coin.mdp": COIN });
    await call(page, "set", { bins: 3 });
    await press(page, 'Run[role="button"]');
    await assert.rejects(call(page, "run"), /needs WebAssembly with SIMD/);
    assert.match(await textOf(page, ">>> .problem"), /needs WebAssembly with SIMD/);
    assert.equal(await page.$("nav button:enabled"), null);
  });
}

test("a browser that refuses workers is told so", async (t) => {
  const page = await visit(t, site + SOLVE, withScript("Worker = function () { throw Error('refused') }"));
  await reaches(page, "error");
  assert.match(await textOf(page, ">>> .problem"), /worker-src blob:.*refused/);
});

test("a worker that runs out of memory says so, and Run tries again", async (t) => {
  // The engine's memory may grow to 4 GB, so taking nearly all of that leaves it short.
  const hog = `const Instance = WebAssembly.Instance;
    WebAssembly.Instance = function (...parts) {
      const instance = new Instance(...parts), { memory } = instance.exports;
      memory.grow(65536 - 64 - memory.buffer.byteLength / 65536);
      return instance;
    }`;
  const link = "#model=case-study&bins=20000&no-grade=1";
  const page = await visit(t, `${site}${link}&figures=results`, inFirstWorker(hog));
  await reaches(page, "error");
  assert.match(await textOf(page, ">>> .problem"), /ran out of memory/);
  await press(page, 'Run[role="button"]');
  assert.equal(await fingerprint(page), commandLine(link).fingerprint);
});

test("a worker that has grown large is let go when it is idle", async (t) => {
  const page = await visit(t, `${site}#model=linear-quadratic&bins=1000&no-grade=1&figures=results`);
  await reaches(page, "done");
  while (page.workers().length) await new Promise((resolve) => page.once("workerdestroyed", resolve));
  await call(page, "set", { bins: 5 });
  await fingerprint(page);
});

test("with storage and the clipboard blocked, the page says so and keeps the model", async (t) => {
  const blocked = `Object.defineProperty(window, "localStorage", { get() { throw Error("denied") } });
    navigator.clipboard.writeText = async () => { throw Error("denied") }`;
  const page = await visit(t, site + linkTo(COIN), withScript(blocked));
  await reaches(page, "done");
  await press(page, "Edit model");
  await (await page.waitForSelector(".cm-content")).focus();
  await page.keyboard.type("# mine\n");
  await page.waitForSelector("#unstored:not([hidden])");
  await page.waitForSelector("#about::-p-text(mine)");
  await press(page, "Share");
  await press(page, "Copy link");
  await page.waitForSelector("dialog .status::-p-text(blocked the clipboard)");
  await page.keyboard.press("Escape");

  await page.goto(`${site}#source=cut`);
  await reaches(page, "error");
  await press(page, "Examples");
  await page.click(".drafts button");
  await page.waitForSelector("longrun-figure[data-state=done] .cm-content ::-p-text(mine)");
});
