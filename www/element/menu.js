// A short list of buttons that drops from an icon.
import { h } from "../dom.js";
import { icon } from "./icons.js";

/**
 * @param {string} label
 * @param {HTMLButtonElement[]} buttons
 */
export function menu(label, ...buttons) {
  const opener = h("summary", { class: "icon", title: label, "aria-label": label }, icon("save"));
  const close = () => {
    details.open = false;
    opener.focus();
  };
  /** @type {HTMLDetailsElement} */
  const details = h(
    "details",
    {
      class: "menu",
      onkeydown: (event) => event.key === "Escape" && close(),
      onfocusout: (event) => {
        if (!details.contains(event.relatedTarget)) details.open = false;
      },
    },
    opener,
    // Safari does not focus a clicked button, so the list itself takes the focus.
    h("div", { tabindex: -1, onclick: close }, ...buttons),
  );
  return details;
}
