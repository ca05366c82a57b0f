// A stranger's text stays text, wherever the page writes it.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { SNIPPETS } from "../../www/page/snippets.js";
import { call, drop, linkTo, press, reaches, SOLVE, saved, site, textOf, visit } from "./harness.js";

const TEXT = "</title></script></iframe><img src=x>&amp; ]]><!-- ' $& {{<x>}} %_^";
const MODEL = `# ${TEXT}\ntitle "${TEXT}"\nstate x in 0..1\naction a in 0..1\ncost = x\nnext x = a\n`;
const FILE = `=1+1 "${TEXT}.csv`;

test("titles, comments, file names and cells, in the page and all that it saves", async (t) => {
  const page = await visit(t, site + linkTo(MODEL));
  await reaches(page, "done");
  assert.equal(await textOf(page, "h1"), TEXT);
  assert.ok((await textOf(page, "#about")).startsWith(TEXT));

  await drop(page, { "log.csv": `x,a,cost\n0,0,1\n${TEXT.slice(0, 37)},0,1\n` });
  await reaches(page, "error");
  assert.match(await textOf(page, ">>> .problem"), /<img src=x>/);
  assert.equal(await page.$(">>> img"), null);

  await call(page, "set", { verb: "evaluate", steps: 1000 });
  await drop(page, { [FILE]: "x,a\n0,1\n1,0\n" });
  await call(page, "set", { policy: `solve,${FILE}` });
  await call(page, "run");
  await reaches(page, "done");
  assert.ok((await textOf(page, ">>> .results")).includes(FILE));
  assert.equal(await page.$(">>> img"), null);

  const save = async (label) => {
    await page.click(">>> .menu summary");
    return readFileSync(await saved(page, () => press(page, label)), "utf8");
  };
  const link = await call(page, "shareLink");
  assert.match(link, /^#[\w%&=.,:/-]+$/);
  const svg = await page.evaluate(
    (text) => {
      const drawing = new DOMParser().parseFromString(text, "image/svg+xml");
      const [words, link] = ["desc", "metadata"].map((tag) => drawing.querySelector(tag).textContent);
      return { strays: drawing.querySelectorAll("parsererror, img, script").length, words, link };
    },
    await save("Save as SVG"),
  );
  assert.deepEqual([svg.strays, svg.link], [0, link]);
  assert.ok(svg.words.includes(FILE));
  assert.ok((await save("Save as PNG")).includes(`tEXtSource\0${link}`));
  await page.click(">>> .result-table summary");
  const csv = readFileSync(await saved(page, () => press(page, "Save as CSV")), "utf8");
  assert.match(csv, /'=1\+1/);
  assert.doesNotMatch(csv, /(^|,)"?=/m);

  await press(page, "Share");
  const file = await saved(page, () => press(page, "Download as HTML"));
  const copy = await visit(t, pathToFileURL(file).href);
  await reaches(copy, "error");
  assert.equal(await textOf(copy, "h1"), TEXT);
  assert.ok((await textOf(copy, ">>> .problem")).includes(FILE));
  assert.equal(await copy.$(">>> img"), null);
});

test("a title stays a title in every snippet", async (t) => {
  const title = `${TEXT} " \`\`\` ::: \\input{x} [a](b)`;
  const shared = { site: "https://example.org/it's/", link: SOLVE, title, height: 480 };
  const page = await visit(t, "about:blank");
  for (const format of ["iframe", "Quarto", "MyST", "reveal.js"]) {
    const snippet = SNIPPETS[format].write(shared);
    const titles = await page.evaluate((html) => {
      const { body } = new DOMParser().parseFromString(html, "text/html");
      return [...body.querySelectorAll(":not(section)")].map(({ title }) => title);
    }, snippet);
    assert.deepEqual(titles, [title], format);
    assert.doesNotMatch(snippet, /.```|{{</, format);
  }
  const caption = SNIPPETS.LaTeX.write(shared).match(/caption\[{(.*)}\]{/)[1];
  assert.doesNotMatch(caption.replace(/\\text[a-z]+{}|\\[#$%&_{}]/g, ""), /[\\#$%&_{}^~<>|]/);
  assert.match(
    SNIPPETS.LaTeX.write({ ...shared, title: "δ ≤ 1" }),
    /\\ensuremath{\\delta} \\ensuremath{\\le} 1/,
  );
  for (const format of ["HTML", "Jupyter", "Command line"])
    assert.equal(SNIPPETS[format].write(shared), SNIPPETS[format].write({ ...shared, title: "" }));
});
