#!/usr/bin/env node
// `longrun-serve [--port N]`: serves the built playground.
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { serve } from "./server.js";

const { values } = parseArgs({ strict: false, options: { port: { type: "string" } } });
const dist = fileURLToPath(new URL("../dist", import.meta.url));
const port = Number(values.port ?? process.env.PORT ?? 8080);

try {
  const { url } = await serve(dist, port);
  console.log(`Longrun is at ${url} (Ctrl-C stops it)`);
} catch (error) {
  console.error(
    `Cannot serve on port ${port}: ${/** @type {Error} */ (error).message}. Choose another with --port.`,
  );
  process.exitCode = 1;
}
