// The benchmark's output, a Markdown table, and what its parts share.
import { readFileSync } from "node:fs";
import { deflateSync } from "node:zlib";

/** Models that are learned, with the settings that their hard-coded loops have. */
export const LEARNED = { "case-study": "&bins=20&levels=5", inventory: "", "linear-quadratic": "" };

/** @type {(model: keyof typeof LEARNED, steps: number, replicas: number) => string} */
export const learning = (model, steps, replicas) =>
  `#verb=learn&model=${model}${LEARNED[model]}&learner=async&steps=${steps}&replicas=${replicas}&no-grade=1`;

/** @type {(verb: string, text: string) => string} */
export const typed = (verb, text) => `#verb=${verb}&source=${deflateSync(text).toString("base64url")}`;

/** The steps and the link of one long run of the case study, under the policy that its hard-coded loops have. */
export const LONG_RUN = 1e8;
export const longRun = () =>
  `${typed("evaluate", `${readFileSync("models/case-study.mdp", "utf8")}policy u = x < 0.9`)}&steps=${LONG_RUN}&replicas=1`;

/** @param {number} value */
const rounded = (value) => Number(value.toPrecision(value < 100 ? 2 : 3));

/** @param {number} seconds */
export const duration = (seconds) =>
  seconds < 1 ? `${rounded(seconds * 1000)} ms` : `${rounded(seconds)} s`;

/** @param {string[]} cells */
export const row = (...cells) => console.log(`| ${cells.join(" | ")} |`);

/** @type {(title: string, ...columns: string[]) => void} */
export function heading(title, ...columns) {
  console.log(`\n### ${title}\n`);
  row(...columns);
  console.log(`|${"---|".repeat(columns.length)}`);
}

/** @type {(job: string, ours: number, theirs: number) => void} */
export const compareRates = (job, ours, theirs) =>
  row(job, `${rounded(ours / 1e6)}`, `${rounded(theirs / 1e6)}`, `${rounded(ours / theirs)}×`);

/** How many times faster Longrun is. @type {(ours: number, theirs: number) => string} */
export const ratio = (ours, theirs) => `${rounded(theirs / ours)}×`;

/** @type {(job: string, ours: number, theirs: number, ...peer: string[]) => void} */
export const compareTimes = (job, ours, theirs, ...peer) =>
  row(job, duration(ours), duration(theirs), ...peer, ratio(ours, theirs));
