// Choosing what goes into notes or slides, with its snippet and a preview.
import { button, fill, h } from "../dom.js";
import { copy } from "./clipboard.js";
import { SNIPPETS } from "./snippets.js";

/** @import { LongrunFigure } from "../element/figure.js" */

const FRAME_HEIGHT = 480;
/** So many sliders are offered to begin with: a reader should have something to try. */
const SLIDERS = 2;

/**
 * @param {LongrunFigure} figure
 * @param {string} title
 * @param {() => string} site the playground's address
 */
export function embedding(figure, title, site) {
  const figures = [...(figure.plan?.figures ?? []), { id: "results", title: "Headline numbers" }];
  const shown = choices(
    "Show",
    figures.map(({ id, title }, index) => [id, title, index === 0]),
  );
  const sliders = figure.controls
    .filter(({ kind, is_common }) => kind === "slider" && is_common)
    .slice(0, SLIDERS);
  const offered = choices(
    "Controls",
    figure.controls.map((control) => [control.key, control.label, sliders.includes(control)]),
  );
  const format = select(Object.keys(SNIPPETS));
  const theme = select(["auto", "light", "dark"]);
  const code = h("textarea", { readonly: true, rows: 5, spellcheck: "false", "aria-label": "Snippet" });
  const advice = h("span", { class: "aside", role: "status" });
  const preview = h("div", { class: "preview", role: "group", "aria-label": "Preview" });

  const link = () =>
    figure.shareLink({
      figures: shown.chosen() || "results",
      controls: offered.chosen() || "none",
      theme: theme.value,
    });

  function write() {
    const snippet = SNIPPETS[format.value];
    code.value = snippet.write({ site: site(), link: link(), title, height: FRAME_HEIGHT });
    advice.textContent = snippet.advice;
  }

  function showPreview() {
    const { isFramed } = SNIPPETS[format.value];
    const element = h(/** @type {"div"} */ ("longrun-figure"), { link: link(), fit: isFramed });
    if (isFramed) element.style.height = `${FRAME_HEIGHT}px`;
    fill(preview, element);
  }

  showPreview();
  const onchange = () => {
    write();
    showPreview();
  };
  const element = h(
    "div",
    { class: "embedding" },
    h(
      "div",
      { onchange },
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
        button("Copy snippet", () => copy(code, advice)),
        advice,
      ),
      preview,
    ),
  );
  return { element, write };
}

const select = (/** @type {string[]} */ names) =>
  h("select", {}, ...names.map((name) => h("option", {}, name)));

/**
 * @param {string} legend
 * @param {[value: string, label: string, checked: boolean][]} options
 */
function choices(legend, options) {
  const boxes = options.map(([value, , checked]) => h("input", { type: "checkbox", value, checked }));
  const labels = options.map(([, label], index) => h("label", {}, boxes[index], label));
  return {
    element: h("fieldset", {}, h("legend", {}, legend), ...labels),
    chosen: () => boxes.flatMap((box) => (box.checked ? box.value : [])).join(),
  };
}
