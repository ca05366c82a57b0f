// The Share dialog: the link, its QR code, snippets for other places, and the offline file.
import { encode } from "uqr";
import { button, download, fill, h, slug } from "../dom.js";
import { openDialog } from "./dialog.js";
import { offlinePage } from "./offline.js";
import { SNIPPETS } from "./snippets.js";

/** @import { LongrunFigure } from "../element/figure.js" */

const FRAME_HEIGHT = 480;

/** @param {LongrunFigure} figure */
export function openShare(figure) {
  const { plan } = figure;
  const site = location.href.replace(/[?#].*/, "");
  const title = plan?.title ?? "Longrun";
  const link = figure.shareLink();
  const status = h("p", { class: "status", role: "status" });

  /** @param {HTMLInputElement | HTMLTextAreaElement} field */
  async function copy(field) {
    field.select();
    try {
      await navigator.clipboard.writeText(field.value);
      status.textContent = "Copied.";
    } catch {
      status.textContent =
        "The browser blocked the clipboard. The text is selected: copy it with your keyboard.";
    }
  }

  async function saveOffline() {
    try {
      download(`${slug(title)}.html`, await offlinePage(link, title));
    } catch (error) {
      status.textContent = /** @type {Error} */ (error).message;
    }
  }

  const address = h("input", { readonly: true, value: site + link, "aria-label": "Link" });
  const isPrivate =
    location.protocol === "file:" || /^(localhost|127\.0\.0\.1|\[::1\])$/.test(location.hostname);
  openDialog(
    "Share",
    h(
      "div",
      { class: "share-link" },
      h(
        "div",
        {},
        h(
          "p",
          {},
          "The link holds the whole experiment. Whoever opens it computes the same numbers, bit for bit.",
        ),
        h(
          "div",
          { class: "row" },
          address,
          button("Copy link", () => copy(address), { class: "primary" }),
        ),
        isPrivate &&
          h(
            "p",
            { class: "aside" },
            "This address works on this computer only. For others, publish the site or send the HTML file.",
          ),
        h(
          "div",
          { class: "row" },
          button("Download as HTML", saveOffline),
          h("span", { class: "aside" }, "One file that works offline."),
        ),
        status,
      ),
      qrCode(site + link),
    ),
    h("h3", {}, "Put it in notes or slides"),
    embedding(figure, { site, title }, copy),
  );
}

/**
 * @param {LongrunFigure} figure
 * @param {{ site: string, title: string }} shared
 * @param {(field: HTMLTextAreaElement) => unknown} copy
 */
function embedding(figure, { site, title }, copy) {
  const { controls, plan } = figure;
  const figures = plan?.figures ?? [];
  const shown = choices(
    "Show",
    [...figures.map(({ id, title }) => [id, title]), ["results", "Headline numbers"]],
    1,
  );
  const offered = choices(
    "Controls",
    controls.map(({ key, label }) => [key, label]),
    0,
  );
  const format = select(Object.keys(SNIPPETS));
  const theme = select(["auto", "light", "dark"]);
  const code = h("textarea", { readonly: true, rows: 5, spellcheck: "false", "aria-label": "Snippet" });
  const advice = h("span", { class: "aside" });
  const preview = h("div", { class: "preview", role: "group", "aria-label": "Preview" });

  function update() {
    const view = {
      figures: shown.chosen() || "results",
      controls: offered.chosen() || "none",
      theme: theme.value,
    };
    const link = figure.shareLink(view);
    const snippet = SNIPPETS[format.value];
    code.value = snippet.write({ site, link, title, height: FRAME_HEIGHT });
    advice.textContent = snippet.advice;
    fill(preview, h(/** @type {"div"} */ ("longrun-figure"), { link }));
  }
  update();
  return h(
    "div",
    { class: "embedding" },
    h(
      "div",
      { onchange: update },
      h("label", {}, "Format", format),
      h("label", {}, "Theme", theme),
      shown.element,
      offered.element,
    ),
    h(
      "div",
      {},
      code,
      h(
        "div",
        { class: "row" },
        button("Copy snippet", () => copy(code)),
        advice,
      ),
      preview,
    ),
  );
}

const select = (/** @type {string[]} */ names) =>
  h("select", {}, ...names.map((name) => h("option", {}, name)));

/**
 * @param {string} legend
 * @param {string[][]} options each a value and a label
 * @param {number} ticked how many of the first are chosen to begin with
 */
function choices(legend, options, ticked) {
  const boxes = options.map(([value], index) =>
    h("input", { type: "checkbox", value, checked: index < ticked }),
  );
  const labels = options.map(([, label], index) => h("label", {}, boxes[index], label));
  return {
    element: h("fieldset", {}, h("legend", {}, legend), ...labels),
    chosen: () => boxes.flatMap((box) => (box.checked ? box.value : [])).join(),
  };
}

/** @param {string} text */
function qrCode(text) {
  const QR_CAPACITY = 2953;
  if (text.length > QR_CAPACITY) return h("p", { class: "aside" }, "The link is too long for a QR code.");
  const { size, data } = encode(text, { border: 3 });
  const canvas = h("canvas", {
    class: "qr",
    width: size,
    height: size,
    role: "img",
    "aria-label": "QR code of the link",
  });
  const pixels = data.flat().flatMap((dark) => (dark ? [0, 0, 0, 255] : [255, 255, 255, 255]));
  canvas.getContext("2d")?.putImageData(new ImageData(new Uint8ClampedArray(pixels), size), 0, 0);
  return canvas;
}
