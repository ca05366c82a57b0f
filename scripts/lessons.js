// Turns the Markdown of www/lessons into pages, with the mathematics typeset as MathML.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Marked } from "marked";
import temml from "temml";
import { root } from "./shell.js";

const folder = join(root, "www/lessons");
const read = (/** @type {string} */ name) => readFileSync(join(folder, name), "utf8");

const markdown = new Marked({
  extensions: [
    {
      name: "mathematics",
      level: "inline",
      start: (text) => text.indexOf("$"),
      tokenizer(text) {
        const [raw, fence, tex] = /^(\$\$?)([^$]+)\1/.exec(text) ?? [];
        return raw ? { type: "mathematics", raw, tex, displayMode: fence === "$$" } : undefined;
      },
      renderer({ tex, displayMode }) {
        // This font's prime is raised already, and would be lost as a superscript.
        const typeset = temml.renderToString(tex.replaceAll("'", "\\text{′}"), {
          displayMode,
          throwOnError: true,
          wrap: "none",
        });
        // A long formula scrolls on a phone, so the keyboard must be able to reach it.
        return displayMode ? `<span class="formula" tabindex="0">${typeset}</span>` : typeset;
      },
    },
  ],
});

/**
 * Gives each figure a way to its model, and to all of its settings.
 * @param {string} html
 */
const withLinksToPlayground = (html) =>
  html.replace(
    /<longrun-figure link="([^"]*)"[^>]*>/g,
    '$&<a slot="footer" href="../index.html$1">Open in the playground</a>',
  );

/** @returns {Record<string, string>} each page by its path in dist/ */
export function lessonPages() {
  const names = readdirSync(folder).filter((name) => /^\d.*\.md$/.test(name));
  const lessons = names.sort().map((name) => {
    const text = read(name);
    const [title, lead] = text.split("\n\n");
    return { file: name.replace(/^\d-(.*)md$/, "$1html"), title: title.slice(2), lead, text };
  });

  /** @type {(title: string, text: string, links: string[]) => string} */
  const page = (title, text, links) => {
    /** @type {Record<string, string>} */
    const parts = {
      title,
      body: withLinksToPlayground(markdown.parse(text, { async: false })),
      links: links.join(""),
    };
    return read("page.html").replace(/\{(\w+)\}/g, (_, name) => parts[name]);
  };
  /** @type {(at: number, rel: string, word: string) => string} */
  const link = (at, rel, word) =>
    lessons[at] ? `<a rel="${rel}" href="${lessons[at].file}">${word}: ${lessons[at].title}</a>` : "";

  const onwards = '<a rel="next" href="../index.html">Next: your own model, in the playground</a>';

  const list = lessons.map(({ file, title, lead }) => `1. [${title}](${file})  \n${lead}`).join("\n");
  return Object.fromEntries([
    ["lessons/index.html", page("Lessons", read("index.md") + list, [])],
    ...lessons.map(({ file, title, text }, at) => [
      `lessons/${file}`,
      page(title, text, [link(at - 1, "prev", "Previous"), link(at + 1, "next", "Next") || onwards]),
    ]),
  ]);
}
