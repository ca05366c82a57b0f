// What an author wrote on and inside a <longrun-figure>.

/** Attributes that belong to HTML or to the element. Any other is a setting, so a misspelt one is reported. */
const NOT_SETTINGS = new Set(["class", "link", "fit", "exportparts", "markdown"]);
for (const name in HTMLElement.prototype) NOT_SETTINGS.add(name.toLowerCase());

/** @param {string} name */
function isSetting(name) {
  return /^(?!data-|aria-)[a-z][a-z-]*$/.test(name) && !NOT_SETTINGS.has(name);
}

/** Reads an element's markup, and tells of changes to it from then on. */
export class Markup {
  #element;
  /** As it was last read. @type {string | undefined} */
  #known;

  /** @param {HTMLElement} element */
  constructor(element) {
    this.#element = element;
  }

  get isRead() {
    return this.#known !== undefined;
  }

  read() {
    const markup = read(this.#element);
    this.#known = JSON.stringify(markup);
    return markup;
  }

  /**
   * @param {(change: { isRelinked: boolean }) => void} onChange
   * @param {AbortSignal} signal
   */
  watch(onChange, signal) {
    const element = this.#element;
    const observer = new MutationObserver((records) => {
      // The element writes its own state there, as often as it draws.
      if (!this.isRead || records.every(({ attributeName }) => attributeName?.startsWith("data-"))) return;
      // Setting the same link again undoes what the controls have changed since.
      const isRelinked = records.some(
        (record) => record.target === element && record.attributeName === "link",
      );
      if (isRelinked || JSON.stringify(read(element)) !== this.#known) onChange({ isRelinked });
    });
    observer.observe(element, { attributes: true, childList: true, characterData: true, subtree: true });
    signal.addEventListener("abort", () => observer.disconnect());
  }
}

export function documentParsed() {
  if (document.readyState !== "loading") return;
  return new Promise((resolve) => document.addEventListener("readystatechange", resolve, { once: true }));
}

/**
 * The link, the model's text and the settings, any of which may be empty.
 * @param {HTMLElement} element
 */
function read(element) {
  const settings = [...element.attributes].filter(({ name }) => isSetting(name));
  const text = [...element.childNodes]
    .filter((node) => node instanceof Text || (node instanceof Element && !node.slot))
    .map((node) => node.textContent);
  return {
    link: element.getAttribute("link") ?? "",
    changes: {
      ...(text.join("").trim() && { source: dedent(text.join("")) }),
      ...Object.fromEntries(settings.map(({ name, value }) => [name, value])),
    },
  };
}

/**
 * Removes the page's indentation, which in a model would continue a statement.
 * @param {string} text
 */
function dedent(text) {
  const lines = text
    .replace(/^\s*\n/, "")
    .trimEnd()
    .split("\n");
  const indents = lines.map((line) => line.search(/\S/)).filter((indent) => indent >= 0);
  const margin = indents.reduce((least, indent) => Math.min(least, indent));
  return `${lines.map((line) => line.slice(margin)).join("\n")}\n`;
}
