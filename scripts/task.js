// The entry point of every npm script. It fetches missing npm packages before anything imports them.
import { existsSync, statSync } from "node:fs";
import { parseArgs } from "node:util";
import { root, run } from "./shell.js";

process.chdir(root);
const installed = "node_modules/.package-lock.json";
if (!existsSync(installed) || statSync(installed).mtimeMs < statSync("package-lock.json").mtimeMs) {
  run(process.execPath, [process.env.npm_execpath ?? "", "ci", "--ignore-scripts", "--include=dev"]);
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  strict: false,
  options: { quick: { type: "boolean" }, port: { type: "string" } },
});
const build = async () => (await import("./build.js")).build({ quick: values.quick === true });

/** @type {Record<string, () => unknown>} */
const tasks = {
  build,
  start: () => build().then(() => import("./serve.js")),
  test: () => import("./test.js"),
  bench: () => run(process.execPath, ["scripts/bench/index.js", ...process.argv.slice(3)]),
};
await tasks[positionals[0]]();
