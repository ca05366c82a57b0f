// A throwaway site around dist/, the command line to compare with, and browsers that close themselves.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { deflateSync } from "node:zlib";
import { launch } from "../../scripts/browser.js";
import { dist } from "../../scripts/build.js";
import { artifact } from "../../scripts/rust.js";
import { serve } from "../../scripts/server.js";
import { root } from "../../scripts/shell.js";

export const folder = mkdtempSync(join(tmpdir(), "longrun-"));
cpSync(dist, join(folder, "course/longrun"), { recursive: true });

const servers = [await serve(folder), await serve(folder)];
const browsers = {};
after(async () => {
  for (const browser of Object.values(browsers)) await (await browser).close();
  for (const server of servers) server.close();
  rmSync(folder, { recursive: true });
});

/** The playground under a sub-path, and the same on a second origin. */
export const [site, otherSite] = servers.map(({ url }) => `${url}course/longrun/`);

export const SOLVE = "#verb=solve&model=case-study&bins=4&effort=1";
export const LEARN = "#verb=learn&model=case-study&bins=4&effort=1&steps=20000&seed=7";
export const ENDLESS = "#verb=learn&model=case-study&bins=4&effort=1&steps=1e9";

/** A link to a model's text. */
export const linkTo = (text) => `#source=${deflateSync(text).toString("base64url")}`;

const program = artifact("debug/longrun");
export const commandLine = (link) =>
  JSON.parse(execFileSync(program, ["run", link, "--json"], { maxBuffer: 1e8 }));

/** The code blocks of docs/embedding.md in a language. */
export function documented(language) {
  const blocks = readFileSync(join(root, "docs/embedding.md"), "utf8").matchAll(/^```(\w*)\n(.*?)^```/gms);
  return [...blocks].filter((block) => block[1] === language).map((block) => block[2]);
}

let pages = 0;

/** Publishes a page beside longrun.js, and returns its address. */
export function publish(body, head = "") {
  const name = `page-${++pages}.html`;
  const html = `<!doctype html><html lang="en"><meta charset="utf-8">${head}<title>Notes</title><body>${body}`;
  writeFileSync(join(folder, "course/longrun", name), html);
  return site + name;
}

/** Opens a tab for one test, with storage of its own. An uncaught error in it fails the test. */
export async function visit(t, url, { browser = "chromium", width = 1280, height = 800, before } = {}) {
  browsers[browser] ??= launch(browser);
  const context = await (await browsers[browser]).createBrowserContext();
  const page = await context.newPage();
  page.errors = [];
  page.on("pageerror", (error) => /favicon/.test(error.message) || page.errors.push(error.message));
  t.after(async () => {
    await context.close();
    assert.deepEqual(page.errors, []);
  });
  await page.setViewport({ width, height });
  await before?.(page);
  await page.goto(url);
  return page;
}

export async function fingerprint(page, selector = "longrun-figure") {
  const element = await page.waitForSelector(`${selector}[data-fingerprint]`);
  return element.evaluate(({ dataset }) => dataset.fingerprint);
}

export const reaches = (page, state) => page.waitForSelector(`longrun-figure[data-state=${state}]`);

export const textOf = (page, selector) => page.$eval(selector, (element) => element.textContent);

export const press = (page, name) => page.locator(`::-p-aria(${name})`).click();

/** Drops files on the page, given their texts by name. */
export function drop(page, files) {
  return page.evaluate((files) => {
    const dataTransfer = new DataTransfer();
    for (const [name, text] of Object.entries(files)) dataTransfer.items.add(new File([text], name));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
  }, files);
}

/** Calls a method of the page's first figure. */
export const call = (page, method, ...args) =>
  page.$eval("longrun-figure", (figure, method, args) => figure[method](...args), method, args);

/** Does something that saves a file, and returns the file's path. */
export async function saved(page, action) {
  const session = await page.browser().target().createCDPSession();
  const browserContextId = page.browserContext().id;
  const behavior = { behavior: "allow", downloadPath: folder, eventsEnabled: true, browserContextId };
  await session.send("Browser.setDownloadBehavior", behavior);
  const finished = new Promise((resolve) =>
    session.on(
      "Browser.downloadProgress",
      ({ state, filePath }) => state === "completed" && resolve(filePath),
    ),
  );
  await action();
  return finished;
}
