/** An experiment, by the keys of links: the command line's settings without their dashes. */
export interface Experiment {
  verb?: string;
  /** A gallery id. */
  model?: string;
  /** A model's text, in place of a gallery id. */
  source?: string;
  [setting: string]: string | number | boolean | undefined;
}

/** What the command line prints with `--json`. Which keys are present depends on the verb. */
export interface Result {
  link: string;
  fingerprint: string;
  model_average?: number;
  policy_average?: number | null;
  optimal_average?: number | null;
  regret?: number | null;
  error?: number | null;
  average?: number;
  limit_average?: number;
  span_error?: number;
  relative_values?: number[];
  rows?: Omit<Result, "link" | "fingerprint">[];
  [key: string]: unknown;
}

/** What the engine blames. */
export type ErrorKind = "model" | "fault" | "setting" | "link" | "data" | "io" | "too-large" | "numerical";

/** What `run` rejects with when the model or a setting is at fault. */
export interface LongrunError extends Error {
  /** Only the engine's own refusals have a kind. */
  kind?: ErrorKind;
  hint?: string;
  /** Lines and columns count from 1, in characters. `text` is the whole line. */
  place?: { line: number; column: number; length: number; text: string };
}

export interface Example {
  id: string;
  /** The verb that shows it best. */
  verb: string;
  title: string;
  description: string;
  source: string;
  link: string;
}

/** Runs a link or an experiment on this thread, in short turns. */
export function run(
  experiment: string | Experiment,
  options?: { signal?: AbortSignal; onProgress?: (share: number) => void },
): Promise<Result>;

/** The gallery. */
export function models(): Promise<Example[]>;
