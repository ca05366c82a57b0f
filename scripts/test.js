// `npm test`: formatting, lints, the API's reference, types, Rust tests and browser tests, cheapest first.
import { readdirSync } from "node:fs";
import { build } from "./build.js";
import { cargoForWasm } from "./rust.js";
import { run, runBeside } from "./shell.js";

const node = (/** @type {string[]} */ ...args) => run(process.execPath, args);

run("cargo", ["fmt", "--check"]);
node("node_modules/@biomejs/biome/bin/biome", "ci");
const findBoth =
  'import("./scripts/browser.js").then((found) => ["chromium", "firefox"].forEach(found.findBrowser))';
const browsers = runBeside(process.execPath, ["--eval", findBoth]);
run("cargo", ["clippy", "--all-targets", "--", "-D", "warnings"]);
run("cargo", ["doc", "--no-deps", "--lib"], { RUSTDOCFLAGS: "-D warnings" });
// In release, so that the engine's build can reuse the macros.
cargoForWasm("clippy", ["--release", "--", "-D", "warnings"]);
run("cargo", ["test", "--no-run"]);

// Most of the engine's build uses only one core.
const rustTests = runBeside("cargo", ["test"]);
build();
// The types of the engine's bindings exist only after a build.
for (const project of ["www", "scripts"]) node("node_modules/typescript/bin/tsc", "--project", project);

await Promise.all([rustTests, browsers]);
const tests = readdirSync("tests/browser").filter((file) => file.endsWith(".test.js"));
node("--test", "--test-concurrency=1", ...tests.map((file) => `tests/browser/${file}`));
