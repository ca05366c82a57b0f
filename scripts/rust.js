// Finding a Rust that can compile to WebAssembly, and building the crate with it.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { gzipSync } from "node:zlib";
import { attempt, fail, root, run } from "./shell.js";

const TARGET = "wasm32-unknown-unknown";
const CONDA_RUST = "1.96.0";

/** Less inlining and unrolling makes the engine a sixth smaller. Its hot loops ask for both, and lose nothing. */
const SMALLER = ["-inline-threshold=40", "-inlinehint-threshold=200", "-unroll-runtime=false"];

/** Where the engine's JavaScript bindings go; package.json imports them as `#wasm`. */
const BINDINGS = join(root, "target/web");

/** The PATH on which `cargo` has the wasm target: the user's own, or else one with conda-forge's Rust. */
function pathWithWasm() {
  const libraries = execFileSync("rustc", ["--print", "target-libdir", "--target", TARGET], {
    encoding: "utf8",
  });
  if (existsSync(libraries.trim())) return process.env.PATH;

  const prefix = join(
    process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"),
    "longrun",
    `rust-${CONDA_RUST}`,
  );
  if (!existsSync(join(prefix, "lib/rustlib", TARGET))) {
    if (attempt("rustup", ["target", "add", TARGET])) return process.env.PATH;
    console.error(`rustup could not add ${TARGET}; fetching Rust from conda-forge into ${prefix}`);
    const packages = [`rust=${CONDA_RUST}`, `rust-std-${TARGET}=${CONDA_RUST}`];
    if (
      !attempt("micromamba", ["create", "--yes", "--quiet", "-p", prefix, "-c", "conda-forge", ...packages])
    ) {
      fail(
        `Longrun needs Rust's ${TARGET} target. Install rustup (https://rustup.rs) or micromamba, and try again.`,
      );
    }
  }
  return join(prefix, "bin") + delimiter + process.env.PATH;
}

/**
 * Runs a cargo command on the library, for WebAssembly with SIMD. Relaxed SIMD would change results.
 * @param {string} command
 * @param {string[]} args
 */
export function cargoForWasm(command, args) {
  run("cargo", [command, "--lib", "--no-default-features", "--target", TARGET, ...args], {
    PATH: pathWithWasm(),
    // The second flag keeps the builder's home folder out of panic messages.
    CARGO_ENCODED_RUSTFLAGS: ["-Ctarget-feature=+simd128", `--remap-path-prefix=${homedir()}=~`].join("\x1f"),
  });
}

/**
 * A path inside cargo's target folder, wherever that is configured to be.
 * @param {string[]} parts
 */
export function artifact(...parts) {
  const metadata = execFileSync("cargo", ["metadata", "--no-deps", "--format-version=1"], { cwd: root });
  return join(JSON.parse(metadata.toString()).target_directory, ...parts);
}

/**
 * Builds the engine and its bindings, and returns the gzipped wasm.
 * @param {{ quick?: boolean }} options
 */
export function buildEngine({ quick }) {
  const profile = quick ? "quick" : "release";
  // Listing cdylib in Cargo.toml would turn link-time optimisation off.
  cargoForWasm("rustc", [
    "--crate-type",
    "cdylib",
    "--profile",
    profile,
    "--",
    `-Cllvm-args=${SMALLER.join(" ")}`,
  ]);

  // Cargo would recompile the whole library for this example, which depends only on the lock file.
  const bindgen = artifact("debug/examples", process.platform === "win32" ? "bindgen.exe" : "bindgen");
  const stamp = `${bindgen}.sources`;
  const sources = ["Cargo.lock", "examples/bindgen.rs"].map((file) => readFileSync(join(root, file))).join();
  if (!existsSync(stamp) || readFileSync(stamp, "utf8") !== sources) {
    run("cargo", ["build", "--example", "bindgen"]);
    writeFileSync(stamp, sources);
  }
  run(bindgen, [artifact(TARGET, profile, "longrun.wasm"), BINDINGS]);
  return gzipSync(readFileSync(join(BINDINGS, "longrun_bg.wasm")), { level: 9 });
}
