// Rapid changes of setting and model. SOAK=1000 makes that many in each of the two measured rounds.
import assert from "node:assert/strict";
import { test } from "node:test";
import { call, commandLine, fingerprint, SOLVE, site, visit } from "./harness.js";

const CHANGES = Number(process.env.SOAK ?? 50);
const BATCH = 50;

/** Makes changes at uneven intervals, and returns what it saw that was stale but not marked so. */
async function churn(figure, first, count) {
  const faults = [];
  let checked = 0;
  const look = () => {
    const { dataset, shadowRoot, result } = figure;
    const shown = shadowRoot.querySelector(".results:not(.stale) dd");
    // Every model here has its own number for its cost, and so for its average.
    const own = figure.description.source.match(/^cost = (\d+)$/m)?.[1];
    if (own && shown) checked++;
    if (own && shown && Math.abs(Number.parseFloat(shown.textContent) - own) > 1e-3)
      faults.push(`${shown.textContent} shown for ${own}`);
    if (dataset.fingerprint !== result?.fingerprint) faults.push(`a stale fingerprint for ${figure.link}`);
    if (result && result.link.replace(/&(engine|fingerprint)=\w+/g, "") !== figure.link)
      faults.push(`${result.link} given for ${figure.link}`);
    if (dataset.state === "done" && (!result || shadowRoot.querySelector(".stale")))
      faults.push(`done too soon: ${figure.link}`);
  };
  for (let at = first; at < first + count; at++) {
    const changes = [
      { model: "case-study", verb: "learn", steps: 5000, effort: 1, seed: at },
      { bins: 2 + (at % 37) },
      { verb: "solve", "set.reset": 0.1 + (at % 71) / 100 },
      { source: `state x in 0..3\naction a in 0..3\ncost = ${at}\nnext x = a\n` },
      { source: `state x in 0..3\naction a in 0..3\ncost = ${at}\nnext x = a\n` },
      { source: `state x in 0..3\ncost = nothing${at}\n` },
      { model: "two-rooms", verb: "evaluate", steps: 1000 + at },
    ];
    await figure.set(changes[at % changes.length]);
    look();
    for (let frames = at % 5; frames > 0; frames--) {
      await new Promise(requestAnimationFrame);
      look();
    }
  }
  return { faults, checked };
}

/** The live bytes of JavaScript and the elements on the page, and the engine's bytes there and in the workers. */
async function memory(page) {
  const engineBytes = async (client) => {
    const { result } = await client.send("Runtime.evaluate", { expression: "WebAssembly.Memory.prototype" });
    const { objects } = await client.send("Runtime.queryObjects", { prototypeObjectId: result.objectId });
    const total = await client.send("Runtime.callFunctionOn", {
      objectId: objects.objectId,
      functionDeclaration: "function () { return this.reduce((sum, one) => sum + one.buffer.byteLength, 0) }",
    });
    return total.result.value;
  };
  const client = await page.createCDPSession();
  const engine = await engineBytes(client);
  const workers = await Promise.all(page.workers().map(({ client }) => engineBytes(client)));
  await client.send("HeapProfiler.collectGarbage");
  const { JSHeapUsedSize: heap, Nodes: nodes } = await page.metrics();
  return { heap, nodes, engine, worker: Math.max(...workers) };
}

test("rapid changes leave memory flat, and never show a stale result as current", async (t) => {
  const page = await visit(t, site + SOLVE);
  const expected = await fingerprint(page);
  const rounds = [];
  for (let round = 0; round < 2; round++) {
    for (let done = 0; done < CHANGES; done += BATCH) {
      const { faults, checked } = await page.$eval("longrun-figure", churn, round * CHANGES + done, BATCH);
      assert.deepEqual(faults, []);
      assert.ok(checked > 0);
    }
    await page.$eval("longrun-figure", (figure, link) => figure.setAttribute("link", link), SOLVE);
    assert.equal((await call(page, "run")).fingerprint, expected);
    await page.waitForSelector("[data-state=done]");
    rounds.push(await memory(page));
  }
  t.diagnostic(JSON.stringify(rounds));
  assert.equal(expected, commandLine(SOLVE).fingerprint);
  const allowed = { heap: 1e6, nodes: 200, engine: 1e6, worker: 60e6 };
  for (const [name, most] of Object.entries(allowed)) {
    assert.ok(rounds[0][name] > 0 && rounds[1][name] - rounds[0][name] < most, name);
  }
});
