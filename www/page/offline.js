// "Download as HTML": the one-file playground, opening at a given link.

// Taken before anything is drawn, so that the one-file playground can write itself out again.
const pristine = /** @type {HTMLElement} */ (document.documentElement.cloneNode(true));

/**
 * @param {string} link
 * @param {string} title
 */
export async function offlinePage(link, title) {
  const page = pristine.querySelector("script[src]") ? await fetchOneFile() : pristine;
  page.dataset.link = link;
  /** @type {HTMLElement} */ (page.querySelector("title")).textContent = title;
  return `<!doctype html>\n${page.outerHTML}`;
}

async function fetchOneFile() {
  const response = await fetch("longrun.html").catch(() => undefined);
  if (!response?.ok)
    throw new Error("This copy of the playground cannot read longrun.html, which should be beside it.");
  return new DOMParser().parseFromString(await response.text(), "text/html").documentElement;
}
