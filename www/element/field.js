// One control. The engine says what kind it is, and checks whatever is entered.
import { fill, h, prose } from "../dom.js";

/** @import { Control } from "../engine/types.js" */

/**
 * @typedef {object} Field
 * @property {HTMLElement} element
 * @property {(control: Control) => void} update
 */

/**
 * @param {Control} control
 * @param {(text: string) => void} change
 * @returns {Field}
 */
export function createField(control, change) {
  return control.key === "verb" && control.kind === "choice"
    ? tabs(control.choices, change)
    : labelled(control, change);
}

/**
 * @param {string[]} choices
 * @param {(text: string) => void} change
 * @returns {Field}
 */
function tabs(choices, change) {
  const radios = choices.map((value) =>
    h("input", { type: "radio", name: "verb", value, onchange: () => change(value) }),
  );
  const group = h(
    "div",
    { role: "radiogroup" },
    ...radios.map((radio) => h("label", {}, radio, radio.value)),
  );

  return {
    element: h("div", { class: "field verbs", "data-key": "verb" }, group),
    update({ label, help, value }) {
      group.ariaLabel = label;
      group.title = help;
      for (const radio of radios) radio.checked = radio.value === value;
    },
  };
}

/**
 * @param {Control} control
 * @param {(text: string) => void} change
 * @returns {Field}
 */
function labelled(control, change) {
  const entry = entryFor(control);
  const isFlag = entry instanceof HTMLInputElement && entry.type === "checkbox";
  entry.onchange = () => change(isFlag ? String(Number(entry.checked)) : entry.value);
  const slider =
    control.kind === "slider" ? h("input", { type: "range", "aria-label": control.label }) : undefined;
  slider?.addEventListener("input", () => {
    entry.value = slider.value;
    change(slider.value);
  });
  const name = h("span", { class: control.is_param && "param" }, control.label);
  const attributes = { class: `field ${control.kind}`, "data-key": control.key.replace(/^set\./, "") };
  const comment = h("p", { class: "comment" });
  const help = h("p", { class: "help" });
  const suggestions = control.suggestions.length
    ? h("datalist", { id: `${control.key}-suggestions` })
    : undefined;
  if (suggestions) entry.setAttribute("list", suggestions.id);
  const element = h("div", attributes, h("label", {}, name, entry), slider, comment, help, suggestions);
  return {
    element,
    update(now) {
      element.title = entry.ariaDescription = now.comment ?? now.help.replaceAll("`", "");
      comment.textContent = now.comment ?? "";
      fill(help, ...(now.comment ? [] : prose(now.help)));
      if (suggestions) fill(suggestions, ...now.suggestions.map((value) => h("option", { value })));
      if (isFlag) entry.checked = now.value === "1";
      else entry.value = now.kind === "number" ? compact(now.value) : now.value;
      if (slider && now.kind === "slider")
        Object.assign(slider, { min: now.min, max: now.max, step: now.step, value: now.value });
    },
  };
}

/** A long row of zeros is hard to count, and may not fit its field. */
const compact = (/** @type {string} */ text) =>
  text.replace(/^(\d)(0{6,})$/, (_, digit, zeros) => `${digit}e${zeros.length}`);

/** @param {Control} control */
function entryFor(control) {
  if (control.kind === "flag") return h("input", { type: "checkbox" });
  if (control.kind === "choice") {
    // An empty value, which leaves the choice to the engine, is not always among those listed.
    const values = control.choices.includes(control.value)
      ? control.choices
      : [control.value, ...control.choices];
    return h("select", {}, ...values.map((value) => h("option", { value }, value || control.blank)));
  }
  // Not type="number", which would swallow `1e6`, `20x10` and `random` or their errors.
  return h("input", { type: "text", placeholder: control.blank, spellcheck: "false", autocapitalize: "off" });
}
