// The engine writes for a terminal. A page can set its numbers and symbols properly.
import { h } from "../dom.js";

const RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹";

/** @param {string} exponent */
const raise = (exponent) => [...exponent].map((digit) => RAISED[Number(digit)] ?? "⁻").join("");

/**
 * Turns `-1.8e-6` into −1.8×10⁻⁶, and gives `L_X` its subscript.
 * @param {string} text
 */
export function typeset(text) {
  return text
    .replace(
      /(?<![\w.])(\d+(?:\.\d+)?)e([-−]?\d+)\b/g,
      (_, digits, exponent) => `${digits}×10${raise(exponent)}`,
    )
    .replace(/(?<=^|[\s([])-(?=\d)/g, "−")
    .split(/(?<=\b[A-Z])_([A-Za-z])\b/)
    .map((part, index) => (index % 2 ? h("sub", {}, part) : part));
}
