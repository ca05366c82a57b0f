// The npm package's API, in Node.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { models, run } from "longrun";
import { commandLine, ENDLESS, LEARN, SOLVE } from "./harness.js";

test("a link and an object both give the command line's result", async () => {
  assert.deepEqual(await run(LEARN), commandLine(LEARN));
  assert.deepEqual(await run({ verb: "solve", model: "case-study", bins: 4, effort: 1 }), commandLine(SOLVE));
});

test("a gallery model's text gives the same numbers as its id", async () => {
  const { source } = (await models()).find(({ id }) => id === "case-study");
  assert.equal(
    (await run({ source, verb: "solve", bins: 4 })).model_average,
    commandLine(SOLVE).model_average,
  );
});

test("a fault in the model rejects with its kind and place", async () => {
  const source = "state x in 0..1\ncost = y\nnext x = x";
  const isRight = (error) => error instanceof Error && error.kind === "model" && error.place.line === 2;
  await assert.rejects(run({ source }), isRight);
});

test("a run reports progress and can be aborted", async () => {
  const controller = new AbortController();
  const options = { signal: controller.signal, onProgress: () => controller.abort() };
  await assert.rejects(run(ENDLESS, options), { name: "AbortError" });
});

test("WebAssembly gives the native fingerprint of every link in the corpus", async () => {
  const lines = readFileSync(new URL("../corpus/links.txt", import.meta.url), "utf8")
    .trim()
    .split("\n");
  const unsigned = (line) => line.split(" ")[1].replace(/&engine=\d+&fingerprint=\w+/, "");
  for (const link of new Set(lines.slice(1).map(unsigned))) {
    assert.equal((await run(link)).fingerprint, commandLine(link).fingerprint, link);
  }
});
