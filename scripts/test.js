// `npm test`: formatting, lints, types, Rust tests and browser tests, cheapest first.
import { readdirSync } from "node:fs";
import { findBrowser } from "./browser.js";
import { build } from "./build.js";
import { cargoForWasm } from "./rust.js";
import { run } from "./shell.js";

const node = (/** @type {string[]} */ ...args) => run(process.execPath, args);

run("cargo", ["fmt", "--check"]);
node("node_modules/@biomejs/biome/bin/biome", "ci");
run("cargo", ["clippy", "--all-targets", "--", "-D", "warnings"]);
cargoForWasm("clippy", ["--", "-D", "warnings"]);
run("cargo", ["test"]);

build();
// The types of the engine's bindings exist only after a build.
for (const project of ["www", "scripts"]) node("node_modules/typescript/bin/tsc", "--project", project);

findBrowser("chromium");
findBrowser("firefox");
const tests = readdirSync("tests/browser").filter((file) => file.endsWith(".test.js"));
node("--test", "--test-concurrency=1", ...tests.map((file) => `tests/browser/${file}`));
