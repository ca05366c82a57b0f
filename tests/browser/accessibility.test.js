// axe's rules, and a phone's width.
import assert from "node:assert/strict";
import { test } from "node:test";
import axe from "axe-core";
import { LEARN, press, reaches, SOLVE, site, visit } from "./harness.js";

async function check(page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate("axe.run()");
  assert.deepEqual(
    violations.flatMap(({ id, nodes }) => nodes.map(({ target }) => `${id}: ${target}`)),
    [],
  );
  assert.ok(
    await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth),
    "it scrolls sideways",
  );
}

for (const [scheme, width, link] of [
  ["light", 1280, LEARN],
  ["dark", 360, SOLVE],
]) {
  test(`the playground and its dialogs, ${scheme}, ${width} px wide`, async (t) => {
    const before = (page) => page.emulateMediaFeatures([{ name: "prefers-color-scheme", value: scheme }]);
    const page = await visit(t, site + link, { width, before });
    await reaches(page, "done");
    await press(page, "Edit model");
    await page.waitForSelector(".cm-content");
    await page.click(">>> .more summary");
    await page.click(">>> .result-table summary");
    await check(page);
    for (const dialog of ["Examples", "Share"]) {
      await press(page, dialog);
      await check(page);
      await page.keyboard.press("Escape");
    }
  });
}

test("the view for iframes", async (t) => {
  const page = await visit(t, `${site}${SOLVE}&embed=1`, { width: 500, height: 420 });
  await reaches(page, "done");
  await check(page);
});
