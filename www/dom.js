// Making elements and files. Strings always become text, never markup.

/** @typedef {Node | string | null | undefined | false} Child */

/**
 * Makes an element. A function under `onNAME` listens to that event; `false` and `undefined` set nothing.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | boolean | undefined | null | ((event: any) => unknown)>} [attributes]
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null)
      element.setAttribute(name, value === true ? "" : String(value));
  }
  return fill(element, ...children);
}

/**
 * Replaces an element's children, skipping the absent ones.
 * @template {Element} Parent
 * @param {Parent} parent
 * @param {Child[]} children
 */
export function fill(parent, ...children) {
  parent.replaceChildren(...children.flatMap((child) => child || []));
  return parent;
}

/**
 * @param {string} label
 * @param {(event: MouseEvent) => unknown} onclick
 * @param {Parameters<typeof h>[1]} [attributes]
 */
export function button(label, onclick, attributes) {
  return h("button", { type: "button", onclick, ...attributes }, label);
}

/**
 * Shows the engine's `backquoted` names as code.
 * @param {string} text
 * @param {(words: string) => (Node | string)[]} [set] shows what lies between them
 */
export function prose(text, set = (words) => [words]) {
  return text.split(/`([^`]*)`/).flatMap((part, index) => (index % 2 ? [h("code", {}, part)] : set(part)));
}

/**
 * Saves a file through the browser.
 * @param {string} name
 * @param {BlobPart} content
 */
export function download(name, content) {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * A file name's stem, from a title.
 * @param {string} title
 */
export function slug(title) {
  return (title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["longrun"]).join("-").slice(0, 60);
}

/**
 * Gives a parent these children, without touching those already in order: moving an element takes its focus.
 * @param {Element} parent
 * @param {Element[]} children
 */
export function arrange(parent, children) {
  for (const child of [...parent.children]) if (!children.includes(child)) child.remove();
  for (const [index, child] of children.entries()) {
    if (parent.children[index] !== child) parent.insertBefore(child, parent.children[index] ?? null);
  }
}
