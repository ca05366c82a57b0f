// Writes dist/: the element, the playground as a site and as one file, and the API.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { buildSync } from "esbuild";
import { lessonPages } from "./lessons.js";
import { buildEngine } from "./rust.js";
import { root } from "./shell.js";

export const dist = join(root, "dist");

/**
 * Bundles a file of www/ into a classic script or a style sheet. Module scripts do not load from file://.
 * @param {string} entry
 * @param {Record<string, string>} [constants] the values of those declared in www/constants.d.ts
 * @param {import("esbuild").BuildOptions} [options]
 */
function bundle(entry, constants = {}, options = {}) {
  const define = Object.fromEntries(
    Object.entries(constants).map(([name, text]) => [name, JSON.stringify(text)]),
  );
  const { outputFiles } = buildSync({
    entryPoints: [join(root, "www", entry)],
    bundle: true,
    minify: true,
    format: "iife",
    target: ["chrome123", "firefox121", "safari17.5"],
    define,
    ...options,
    write: false,
  });
  return outputFiles[0].text;
}

/**
 * Puts the scripts and styles that a page names inside it.
 * @param {string} page
 * @param {Record<string, string>} files
 */
function inline(page, files) {
  return page.replace(
    /<link rel="stylesheet" href="(.+?)">|<script(.*?) src="(.+?)">/g,
    (_, sheet, attributes, script) =>
      // After `<!--` an HTML parser may miss the end of a script.
      sheet
        ? `<style>${files[sheet]}</style>`
        : `<script${attributes}>${files[script].replaceAll("<!--", "\\x3c!--")}`,
  );
}

/** @param {{ quick?: boolean }} [options] `quick` trades some size and speed for a fast rebuild */
export function build(options = {}) {
  const ENGINE_BASE64 = buildEngine(options).toString("base64");
  /** @type {Record<string, string>} */
  const files = {
    "longrun.js": bundle("element/index.js", {
      ENGINE_BASE64,
      WORKER_SOURCE: bundle("engine/worker.js"),
      ELEMENT_STYLES: bundle("element/element.css"),
    }),
    // Node prints the whole line on which an uncaught error was thrown.
    "api.js": bundle("api/index.js", { ENGINE_BASE64 }, { format: "esm", lineLimit: 200 }),
    "page.js": bundle("page/index.js"),
    "page.css": bundle("page/page.css"),
    "editor.js": bundle("editor/index.js", {}, { globalName: "LongrunEditor" }),
    "index.html": readFileSync(join(root, "www/index.html"), "utf8"),
  };
  files["lessons/lessons.css"] = bundle("lessons/lessons.css", {}, { loader: { ".woff2": "dataurl" } });
  files["lessons/font-licence.txt"] = readFileSync(
    join(root, "node_modules/@fontsource/stix-two-math/LICENSE"),
    "utf8",
  );
  Object.assign(files, lessonPages());
  // The lessons are pages of their own, so the one file does not link to them.
  files["longrun.html"] = inline(files["index.html"].replace(/<a id="lessons".*<\/a>/, ""), files);

  mkdirSync(join(dist, "lessons"), { recursive: true });
  for (const [name, text] of Object.entries(files)) writeFileSync(join(dist, name), text);
  console.error(
    `Built dist/; longrun.js is ${Math.round(gzipSync(files["longrun.js"]).length / 1000)} KB gzipped.`,
  );
}
