// Typed models, kept in this browser. Each has a storage key of its own, so that two tabs lose nothing.

/** @typedef {{ id: string, text: string, saved: number }} Draft */

const PREFIX = "longrun-draft-";

/** Drafts that storage refused: it may be blocked or full. @type {Map<string, Draft>} */
const unstored = new Map();

/** @returns {Draft[]} the newest first */
export function listDrafts() {
  /** @type {Map<string, Draft>} */
  const drafts = new Map();
  withStorage((storage) => {
    for (const [key, value] of Object.entries(storage))
      if (key.startsWith(PREFIX)) drafts.set(key, JSON.parse(value));
  });
  return [...new Map([...drafts, ...unstored]).values()].sort((a, b) => b.saved - a.saved);
}

export function newDraftId() {
  return PREFIX + crypto.getRandomValues(new Uint32Array(2)).join("-");
}

/**
 * @param {string} id
 * @param {string} text
 * @returns {boolean} whether it will outlive this page
 */
export function saveDraft(id, text) {
  const draft = { id, text, saved: Date.now() };
  const stored = withStorage((storage) => storage.setItem(id, JSON.stringify(draft)));
  if (stored) unstored.delete(id);
  else unstored.set(id, draft);
  return stored;
}

/** @param {string} id */
export function deleteDraft(id) {
  unstored.delete(id);
  withStorage((storage) => storage.removeItem(id));
}

/** @param {(storage: Storage) => void} use */
function withStorage(use) {
  try {
    use(localStorage);
    return true;
  } catch {
    return false;
  }
}

addEventListener("beforeunload", (event) => unstored.size && event.preventDefault());
