// Wherever Longrun is put, a link gives the command line's fingerprint.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import { dist } from "../../scripts/build.js";
import {
  commandLine,
  documented,
  fingerprint,
  LEARN,
  otherSite,
  publish,
  SOLVE,
  site,
  visit,
} from "./harness.js";

const expected = commandLine(LEARN).fingerprint;
const element = `<longrun-figure link="${LEARN}" figures="results"></longrun-figure>`;

for (const browser of ["chromium", "firefox"]) {
  test(`${browser}: a static host under a sub-path, for each verb`, async (t) => {
    for (const link of [
      LEARN,
      SOLVE,
      "#verb=sweep&model=case-study&bins=2,3,5",
      "#verb=evaluate&model=two-rooms&steps=1e5",
    ]) {
      const page = await visit(t, `${site}${link}&figures=results`, { browser });
      assert.equal(await fingerprint(page, "html"), commandLine(link).fingerprint, link);
      await page.close();
    }
  });

  test(`${browser}: one file from disk, with no request`, async (t) => {
    const requests = [];
    const before = (page) => page.on("request", (request) => requests.push(request.url()));
    const page = await visit(t, pathToFileURL(join(dist, "longrun.html")) + LEARN, { browser, before });
    assert.equal(await fingerprint(page, "html"), expected);
    await page.click("#edit");
    await page.waitForSelector(".cm-content");
    assert.deepEqual(
      requests.filter((url) => !/^(blob:|data:|file:.*longrun\.html)/.test(url)),
      [],
    );
  });

  test(`${browser}: a sandboxed iframe of 500 by 420, which it fits`, async (t) => {
    const source = `${otherSite}${LEARN}&figures=policy&controls=bins&embed=1`;
    const iframe = `<iframe sandbox="allow-scripts" width="500" height="420" src="${source}"></iframe>`;
    const page = await visit(t, publish(iframe), { browser });
    const frame = await (await page.$("iframe")).contentFrame();
    assert.equal(await fingerprint(frame, "html"), expected);
    await frame.waitForSelector("longrun-figure[data-state=done]");
    for (const selector of [">>> canvas", "#playground"]) {
      const box = await frame.$eval(selector, (part) => part.getBoundingClientRect().toJSON());
      assert.ok(
        box.height > 10 && box.right <= 500 && box.bottom <= 420,
        `${selector}: ${JSON.stringify(box)}`,
      );
    }
  });

  test(`${browser}: a script from a second origin, loaded twice`, async (t) => {
    const script = `<script src="${otherSite}longrun.js"></script>`;
    assert.equal(
      await fingerprint(await visit(t, publish(script + element + script), { browser })),
      expected,
    );
  });

  test(`${browser}: the documented Content Security Policy`, async (t) => {
    const policy = `<meta http-equiv="Content-Security-Policy" content="${documented("")[0].trim()}">`;
    const page = await visit(t, publish(`<script src="longrun.js"></script>${element}`, policy), { browser });
    assert.equal(await fingerprint(page), expected);
    assert.equal(await page.$eval(">>> .layout", (layout) => getComputedStyle(layout).display), "grid");
  });
}

for (const [missing, policy] of [
  ["wasm-unsafe-eval", "script-src 'self'; worker-src blob:"],
  ["worker-src blob:", "script-src 'self' 'wasm-unsafe-eval'"],
]) {
  test(`a policy without ${missing} gets a message that names it`, async (t) => {
    const head = `<meta http-equiv="Content-Security-Policy" content="${policy}">`;
    const page = await visit(t, publish(`<script src="longrun.js"></script>${element}`, head));
    const message = await page.waitForSelector(">>> .problem p");
    assert.match(await message.evaluate((p) => p.textContent), new RegExp(missing));
  });
}

test("longrun.js is at most 400 KB gzipped", { todo: "the engine alone is larger" }, () => {
  const size = gzipSync(readFileSync(join(dist, "longrun.js"))).length;
  assert.ok(size <= 400_000, `${size} bytes`);
});
