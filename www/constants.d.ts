// Text that scripts/build.js writes into the bundles.

/** The gzipped wasm. */
declare const ENGINE_BASE64: string;
declare const WORKER_SOURCE: string;
declare const ELEMENT_STYLES: string;

/** Defined by dist/editor.js. */
declare const LongrunEditor: typeof import("./editor/index.js");
