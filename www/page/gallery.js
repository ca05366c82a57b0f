// The Examples dialog: the gallery, and the models typed in this browser.
import { button, fill, h, prose } from "../dom.js";
import { inDarkSurroundings } from "../element/theme.js";
import { openDialog } from "./dialog.js";
import { deleteDraft, listDrafts } from "./drafts.js";
import { openLink, openSource } from "./model.js";
import { figure, library } from "./parts.js";

/** @import { Example } from "../engine/types.js" */
/** @import { Draft } from "./drafts.js" */

export function openGallery() {
  const dark = inDarkSurroundings(document.body);
  const drafts = listDrafts();

  /** @param {Example} example */
  function card({ id, title, description, link }) {
    const picture = h("span", { class: "thumbnail" });
    const stop = library.sketch(link, dark, (svg) =>
      fill(picture, h("img", { alt: "", src: `data:image/svg+xml,${encodeURIComponent(svg)}` })),
    );
    dialog.addEventListener("close", stop);
    const onclick = () => {
      dialog.close();
      openLink(link);
    };
    const current = String(id === figure.description?.gallery);
    const about = h("span", { class: "aside" }, ...prose(description));
    return h(
      "li",
      {},
      h(
        "button",
        { type: "button", class: "card", "aria-current": current, onclick },
        picture,
        h("b", {}, title),
        about,
      ),
    );
  }

  /** @param {Draft} draft */
  function row({ id, text, saved }) {
    const name = text.match(/^title\s+"(.+)"/m)?.[1] ?? "Untitled model";
    const open = () => {
      dialog.close();
      openSource(text);
    };
    const remove = () => {
      if (!confirm(`Delete “${name}” from this browser?`)) return;
      deleteDraft(id);
      item.remove();
    };
    const when = new Date(saved).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
    const item = h(
      "li",
      { class: "row" },
      button(name, open),
      h("span", { class: "aside" }, when),
      button("Delete", remove, { class: "quiet", "aria-label": `Delete ${name}` }),
    );
    return item;
  }

  const dialog = openDialog("Examples");
  if (drafts.length)
    dialog.append(h("h3", {}, "Typed in this browser"), h("ul", { class: "drafts" }, ...drafts.map(row)));
  const examples = library.gallery();
  for (const isEvaluated of [false, true]) {
    const cards = examples.filter(({ verb }) => (verb === "evaluate") === isEvaluated).map(card);
    const heading = isEvaluated ? "Does a policy have a long-run average?" : "What is the best policy?";
    dialog.append(h("h3", {}, heading), h("ul", { class: "cards" }, ...cards));
  }
}
