// Times the library against its Python peers.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { artifact } from "../rust.js";
import { run } from "../shell.js";
import { inBrowser, timeInElement } from "./browser.js";
import {
  compareRates,
  compareTimes,
  duration,
  heading,
  LEARNED,
  LONG_RUN,
  learning,
  longRun,
  ratio,
  row,
  typed,
} from "./table.js";

/** How far a peer's average may lie from Longrun's. Storm stops sooner, and its error is relative. */
const PEER_ERROR = 1e-7;
const STORM_ERROR = 1e-3;
const MDPAX_ERROR = 1e-3;

const here = (/** @type {string} */ file) => join("scripts/bench", file);
const environment = artifact("bench-python");

export function prepare() {
  run("cargo", ["build", "--release", "--example", "bench"]);
  if (!existsSync(environment)) run("python3", ["-m", "venv", environment]);
  const install = (/** @type {string[]} */ ...args) =>
    run(join(environment, "bin/python"), ["-m", "pip", "install", "--quiet", "--no-warn-conflicts", ...args]);
  install("numba", "scipy", "pymdptoolbox", "mdpsolver", "stormpy>=2,<3");
  // By itself, mdpax asks for gigabytes of CUDA.
  install("jax", "chex", "hydra-core", "jaxtyping", "loguru", "numpyro", "orbax-checkpoint");
  install("--no-deps", "mdpax");
}

/** @type {(program: string, args: string[], env?: NodeJS.ProcessEnv) => any} */
function json(program, args, env) {
  // A forced BLAS kernel would slow the peers.
  const { OPENBLAS_CORETYPE, OPENBLAS_L2_SIZE, ...inherited } = process.env;
  const output = execFileSync(program, args, {
    env: { ...inherited, ...env },
    encoding: "utf8",
    maxBuffer: 1e9,
  });
  return JSON.parse(output.trim().split("\n").at(-1) ?? "");
}

/** @type {(job: string, link: string, threads?: number) => { seconds: number, average: number, megabytes: number, result: any }} */
const ours = (job, link, threads = 1) =>
  json(artifact("release/examples/bench"), [job, link], { RAYON_NUM_THREADS: `${threads}` });

/** @type {(script: string, ...args: string[]) => any} */
const python = (script, ...args) => json(join(environment, "bin/python"), [here(script), ...args]);

const theirs = (/** @type {string[]} */ ...args) => python("peers.py", ...args);

/** The link of an ungraded solve of a model file. */
const linkOf = (/** @type {string} */ file) =>
  `${typed("solve", readFileSync(here(file), "utf8"))}&no-grade=1`;

/**
 * The name and result of the fastest peer, once all agree with Longrun's average.
 * @param {Record<string, { seconds: number, average: number }>} peers
 * @param {string} title
 * @param {number} average
 */
function fastestOf(peers, title, average) {
  for (const [name, peer] of Object.entries(peers)) {
    const allowed = name === "Storm" ? STORM_ERROR * Math.abs(average) : PEER_ERROR;
    assert(
      Math.abs(peer.average - average) < allowed,
      `${title}: ${average} against ${name}'s ${peer.average}`,
    );
  }
  return Object.entries(peers).sort(([, a], [, b]) => a.seconds - b.seconds)[0];
}

export function learningNatively() {
  heading("Q-learning natively, in million updates a second", "Job", "Longrun", "Hard-coded Numba", "Ratio");
  for (const model of /** @type {(keyof typeof LEARNED)[]} */ (Object.keys(LEARNED))) {
    const { rate } = theirs("learn", model.replaceAll("-", "_"));
    compareRates(`${model}, 16 replicas`, 16e7 / ours("run", learning(model, 1e7, 16)).seconds, rate);
    compareRates(`${model}, 1 replica`, 5e7 / ours("run", learning(model, 5e7, 1)).seconds, rate);
  }
  compareRates(
    "one long `evaluate` run",
    LONG_RUN / ours("run", longRun()).seconds,
    theirs("learn", "long_run").rate,
  );
}

export async function solving() {
  const file = artifact("bench-random.json");
  const problems = [
    ["case_study", "Case study, 1,000 bins", "#model=case-study&bins=1000&no-grade=1"],
    ["lost_sales", "Lost sales, lead time 3", "#model=lost-sales&set=lead_time=3&no-grade=1"],
    ["random_sparse", "Random sparse, 10,000 states", ""],
    ["queue", "Slow queue, 5,000 states", linkOf("queue.mdp")],
    ["exported", "Reservoir, 30 × 30 bins", "#model=reservoir&bins=30x30&no-grade=1"],
  ];
  heading("Solving a finite model", "Model", "Longrun", "Fastest peer", "Which is", "Storm", "Ratio");
  /** @type {{ title: string, link: string, seconds: number }[]} */
  const fromFormulas = [];
  for (const [name, title, link] of problems) {
    if (name === "exported") writeFileSync(file, JSON.stringify(ours("export", link)));
    const { building, peers } = theirs("solve", name, file);
    const { seconds, average } = link ? ours("solve", link) : ours("solve-file", file);
    const [peer, fastest] = fastestOf(peers, title, average);
    compareTimes(title, seconds, fastest.seconds, peer, duration(peers.Storm.seconds));
    // An exported model has no building to charge the peer for.
    const own = name === "exported" ? { title: `${title} (solver alone)`, building: 0 } : { title, building };
    if (link) fromFormulas.push({ title: own.title, link, seconds: own.building + fastest.seconds });
  }

  heading("From formulas to a policy", "Model", "Longrun", "NumPy, then the fastest peer", "Ratio");
  for (const { title, link, seconds } of fromFormulas)
    compareTimes(title, ours("run", link).seconds, seconds);
  await inBrowser("chromium", async (page) => {
    for (const { title, link, seconds } of fromFormulas) {
      compareTimes(`${title}, in Chromium`, await timeInElement(page, link, 20), seconds);
    }
  });
}

export function lattices() {
  heading("Queues in series", "Model", "States", "Longrun", "SciPy", "SciPy, tuned", "Storm", "Ratio");
  for (const [queues, size, actions] of [
    [2, 181, 1],
    [2, 362, 1],
    [2, 707, 1],
    [2, 181, 2],
    [2, 362, 2],
    [3, 31, 1],
  ]) {
    const title = `${queues} queues${actions > 1 ? ", controlled" : ""}`;
    const link =
      queues === 2 ? `${linkOf("tandem.mdp")}&set=choice=${actions - 1},` : `${linkOf("tandem-3.mdp")}&set=`;
    const { seconds, average } = ours("solve", `${link}size=${size}`);
    const peers = theirs("lattice", `${queues}`, `${size}`, `${actions}`);
    const [, fastest] = fastestOf(peers, title, average);
    const times = [seconds, ...Object.values(peers).map((peer) => peer.seconds)].map(duration);
    row(title, (size ** queues).toLocaleString("en"), ...times, ratio(seconds, fastest.seconds));
  }
}

export function sharedNoise() {
  heading("Many actions over shared noise", "Model", "Longrun", "mdpax", "Ratio");
  const [own, peer] = [ours("run", linkOf("two-products.mdp")), theirs("two_products")];
  assert(
    Math.abs(own.average - peer.average) < MDPAX_ERROR,
    `${own.average} against mdpax's ${peer.average}`,
  );
  compareTimes("Two perishable products", own.seconds, peer.seconds);
}

/**
 * The model that `interpolated.py` has written into its loops.
 * @param {{ states: number, keep: number, reach: number, bins: number, levels: number }} sizes
 */
function regulator({ states, keep, reach, bins, levels }) {
  const names = ["x", "y", "z", "w"].slice(0, states);
  const push = (/** @type {number} */ at) => (at + 1 < states ? `0.3*${names[at + 1]}` : "u");
  return [
    ...names.map((name) => `state ${name} in [-${reach}, ${reach}] bins ${bins} clamped`),
    `action u in [-3, 3] levels ${levels}`,
    `cost = ${[...names, "u"].map((name) => `${name}^2`).join(" + ")}`,
    ...names.map((name, at) => `next ${name} = ${keep}*${name} + ${push(at)} + normal(0, 0.5)`),
  ].join("\n");
}

export function graded() {
  const columns = ["Longrun", "Error", "Memory", "Numba's optimum", "Numba's grade", "Ratio"];
  heading("Time to a graded policy", "Model", ...columns);
  const file = artifact("bench-regulator.json");
  for (const sizes of [
    { states: 2, keep: 0.8, reach: 5, bins: 40, levels: 13 },
    { states: 3, keep: 0.6, reach: 4, bins: 12, levels: 9 },
    { states: 4, keep: 0.5, reach: 4, bins: 6, levels: 9 },
  ]) {
    const { seconds, megabytes, result } = ours("run", typed("solve", regulator(sizes)));
    const interval = result.interval[1] - result.policy_average;
    const error = result.error - interval;
    const job = { ...sizes, policy: result.policy, optimum: result.optimal_average, error, interval };
    writeFileSync(file, JSON.stringify(job));
    const { optimum, grade } = python("interpolated.py", file);
    assert(
      Math.abs(grade.average - result.policy_average) < 2 * result.error,
      `${grade.average} is no grade`,
    );
    const own = [duration(seconds), errorShare(result), `${Math.round(megabytes)} MB`];
    const peer = [optimum, grade].map((part) => duration(part.seconds));
    row(
      `Regulator, ${sizes.states} states`,
      ...own,
      ...peer,
      ratio(seconds, optimum.seconds + grade.seconds),
    );
  }
  for (const model of ["reservoir", "pendulum", "mountain-car"]) {
    const { seconds, megabytes, result } = ours("run", `#model=${model}`);
    row(`\`${model}\``, duration(seconds), errorShare(result), `${Math.round(megabytes)} MB`, "", "", "");
  }
}

const errorShare = (/** @type {any} */ result) =>
  `${((100 * result.error) / Math.abs(result.optimal_average)).toPrecision(2)}%`;

export function scale() {
  heading("Large models, from formulas to a policy", "Model", "Time", "Memory");
  for (const [title, link] of [
    ["Case study, 10,000 bins", "#model=case-study&bins=10000&no-grade=1"],
    ["Case study, 100,000 bins", "#model=case-study&bins=100000&no-grade=1"],
    ["Two states, 200 × 200 bins, 5 actions", linkOf("walk.mdp")],
    ["Lost sales, lead time 4 (57,122 states), graded", "#model=lost-sales&set=lead_time=4"],
  ]) {
    const { seconds, megabytes } = ours("run", link);
    row(title, duration(seconds), `${Math.round(megabytes)} MB`);
  }
}

export function twoCores() {
  heading("Two cores", "Job", "Two", "One", "Ratio");
  for (const [title, link] of [
    ["Sweep of 1 to 64 bins, for 3 and 5 actions", "#verb=sweep&model=case-study&bins=1..64&levels=3,5"],
    ["Learning with 32 replicas", learning("case-study", 4e6, 32)],
  ]) {
    compareTimes(title, ours("run", link, 2).seconds, ours("run", link).seconds);
  }
}
