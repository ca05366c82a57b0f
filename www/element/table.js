// A table of any length, a page at a time, fetched from the engine only while it is open.
import { button, download, fill, h } from "../dom.js";
import { iconButton } from "./icons.js";

/** @import { Sheet } from "#wasm" */
/** @import { TablePage } from "../engine/types.js" */

const PAGE_ROWS = 20;

export class PagedTable {
  #first = 0;
  #table = h("table");
  #range = h("span");
  #back = iconButton("back", "Previous rows", () => this.#turn(-PAGE_ROWS));
  #forward = iconButton("forward", "Next rows", () => this.#turn(PAGE_ROWS));
  /** @type {HTMLInputElement} */
  #row = h("input", {
    type: "number",
    min: 1,
    "aria-label": "First row shown",
    onchange: () => this.#turn((Math.round(this.#row.valueAsNumber) || 1) - 1 - this.#first),
  });
  #pager = h("span", { class: "pager" }, "Rows", this.#row, this.#range, this.#back, this.#forward);
  #scroller = h("div", { class: "scroller", tabindex: 0, role: "group" }, this.#table);
  #label;
  #open;

  /**
   * @param {() => string} label
   * @param {() => Sheet | undefined} open
   * @param {() => string} fileName
   */
  constructor(label, open, fileName) {
    this.#label = label;
    this.#open = open;
    this.save = () => this.#withSheet((sheet) => download(fileName(), sheet.csv()));
    this.actions = h("div", { class: "row" }, button("Save as CSV", this.save), this.#pager);
    this.element = h("div", { class: "table", hidden: true }, this.#scroller, this.actions);
  }

  /** @param {boolean} shown */
  toggle(shown) {
    this.element.hidden = !shown;
    this.refresh();
  }

  refresh() {
    if (this.element.hidden) return;
    this.#scroller.ariaLabel = this.#label();
    fill(this.#table);
    this.#withSheet((sheet) => {
      if (this.#first >= sheet.length) this.#first = Math.max(0, sheet.length - PAGE_ROWS);
      /** @type {TablePage} */
      const { columns, rows } = sheet.page(this.#first, PAGE_ROWS);
      fill(
        this.#table,
        h("thead", {}, h("tr", {}, ...columns.map((name) => h("th", { scope: "col" }, name)))),
        h("tbody", {}, ...rows.map((row) => h("tr", {}, ...row.map((cell) => h("td", {}, cell))))),
      );
      this.#pager.hidden = sheet.length <= PAGE_ROWS;
      this.#row.value = String(this.#first + 1);
      this.#range.textContent = `to ${this.#first + rows.length} of ${sheet.length}`;
      this.#back.disabled = this.#first === 0;
      this.#forward.disabled = this.#first + PAGE_ROWS >= sheet.length;
    });
  }

  /** @param {number} rows */
  #turn(rows) {
    this.#first = Math.max(0, this.#first + rows);
    this.refresh();
  }

  /** @param {(sheet: Sheet) => void} use */
  #withSheet(use) {
    const sheet = this.#open();
    if (sheet) use(sheet);
    sheet?.free();
  }
}
