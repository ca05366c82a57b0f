/**
 * Copies a field's text, and says how that went.
 * @param {HTMLInputElement | HTMLTextAreaElement} field
 * @param {HTMLElement} status
 */
export async function copy(field, status) {
  field.select();
  try {
    await navigator.clipboard.writeText(field.value);
    status.textContent = "Copied.";
  } catch {
    status.textContent =
      "The browser blocked the clipboard. The text is selected: copy it with your keyboard.";
  }
}
