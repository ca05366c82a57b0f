// Buttons that show a small picture and say their name.
import { h } from "../dom.js";

const PATHS = {
  run: "M5 3l8 5-8 5z",
  pause: "M5.5 3v10M10.5 3v10",
  step: "M3.5 3.5l6.5 4.5-6.5 4.5zM12.5 3v10",
  replay: "M3.2 9.5a5 5 0 1 0 .6-4.2M3 2.5v3.3h3.3",
  back: "M10 3.5l-4.5 4.5 4.5 4.5",
  forward: "M6 3.5l4.5 4.5-4.5 4.5",
  pin: "M8 10.5v4M4 10.5h8l-2-3v-5h-4v5zM5 2.5h6",
  help: "M5.3 5.6a2.75 2.75 0 1 1 4.2 2.3c-.9.6-1.5 1.1-1.5 2.3M8 13.2v.1",
  save: "M8 2.5v8M4.5 7.5l3.5 3.3 3.5-3.3M3 13.5h10",
};

/** @param {keyof typeof PATHS} name */
export function icon(name) {
  const [svg, path] = ["svg", "path"].map((tag) =>
    document.createElementNS("http://www.w3.org/2000/svg", tag),
  );
  svg.setAttribute("viewBox", "0 0 16 16");
  svg.setAttribute("aria-hidden", "true");
  path.setAttribute("d", PATHS[name]);
  svg.append(path);
  return svg;
}

/**
 * @param {keyof typeof PATHS} name
 * @param {string} label
 * @param {() => unknown} onclick
 */
export function iconButton(name, label, onclick) {
  return h(
    "button",
    { type: "button", class: "icon", title: label, "aria-label": label, onclick },
    icon(name),
  );
}
