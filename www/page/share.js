// The Share dialog: the link, its QR code and the offline file, above the snippets for other places.
import { encode } from "uqr";
import { button, download, fill, h, slug } from "../dom.js";
import { copy } from "./clipboard.js";
import { openDialog } from "./dialog.js";
import { embedding } from "./embedding.js";
import { offlinePage } from "./offline.js";

/** @import { LongrunFigure } from "../element/figure.js" */

const isPrivate =
  location.protocol === "file:" || /^(localhost|127\.0\.0\.1|\[::1\])$/.test(location.hostname);

/** Where someone who works on a private copy has published the playground. */
let published = "";

/** The playground's address as others will open it. */
function site() {
  const isAddress = /^https?:\/\//.test(published) && URL.canParse(published);
  if (!isAddress) return location.href.replace(/[?#].*/, "");
  const { origin, pathname } = new URL(published);
  return origin + pathname.replace(/(?<!\/|\.html)$/, "/");
}

/** @param {LongrunFigure} figure */
export function openShare(figure) {
  const title = figure.plan?.title ?? "Longrun";
  const link = figure.shareLink();
  const status = h("p", { class: "status", role: "status" });
  const address = h("input", { readonly: true, "aria-label": "Link" });
  const code = h("div", { class: "code" });
  const snippets = embedding(figure, title, site);

  function showAddress() {
    address.value = site() + link;
    fill(code, qrCode(address.value));
    snippets.write();
  }

  async function saveOffline() {
    try {
      download(`${slug(title)}.html`, await offlinePage(link, title));
    } catch (error) {
      status.textContent = /** @type {Error} */ (error).message;
    }
  }

  showAddress();
  const words = h(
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
      button("Copy link", () => copy(address, status), { class: "primary" }),
    ),
    isPrivate && publishedAt(showAddress),
    h(
      "div",
      { class: "row" },
      button("Download as HTML", saveOffline),
      h("span", { class: "aside" }, "One file that works offline."),
    ),
    status,
  );
  openDialog(
    "Share",
    h("div", { class: "share-link" }, words, code),
    h("h3", {}, "Put it in notes or slides"),
    snippets.element,
  );
}

/** @param {() => void} onChange */
function publishedAt(onChange) {
  const entry = h("input", { type: "url", value: published, placeholder: "https://example.org/longrun/" });
  entry.oninput = () => {
    published = entry.value.trim();
    onChange();
  };
  const advice =
    "This copy works on this computer only. For others, send the HTML file, or say where you have published the site:";
  return h("label", { class: "row aside" }, advice, entry);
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
