// Running other programs.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("..", import.meta.url));

/**
 * Runs a program in the checkout with its output shown, and says whether it succeeded.
 * @param {string} program
 * @param {string[]} args
 * @param {NodeJS.ProcessEnv} [env] added to the environment
 */
export function attempt(program, args, env) {
  return (
    spawnSync(program, args, { cwd: root, stdio: "inherit", env: { ...process.env, ...env } }).status === 0
  );
}

/**
 * Like `attempt`, but a failure ends the task.
 * @param {Parameters<typeof attempt>} command
 */
export function run(...command) {
  if (!attempt(...command)) fail(`failed: ${command[0]} ${command[1].join(" ")}`);
}

/**
 * Like `run`, but beside whatever comes next. Await the result to wait for its end.
 * @param {string} program
 * @param {string[]} args
 */
export async function runBeside(program, args) {
  const [status] = await once(spawn(program, args, { cwd: root, stdio: "inherit" }), "exit");
  if (status !== 0) fail(`failed: ${program} ${args.join(" ")}`);
}

/**
 * @param {string} message
 * @returns {never}
 */
export function fail(message) {
  console.error(message);
  process.exit(1);
}
