// Running other programs.
import { spawnSync } from "node:child_process";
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
 * @param {string} message
 * @returns {never}
 */
export function fail(message) {
  console.error(message);
  process.exit(1);
}
