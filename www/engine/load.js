// Unpacks and compiles the engine that travels inside the script.
import init from "#wasm";

/** @type {Promise<WebAssembly.Module> | undefined} */
let loading;

/** Makes `#wasm` usable on this thread. The compiled module it returns can be posted to workers. */
export function loadEngine() {
  loading ??= compile();
  return loading;
}

async function compile() {
  const packed = fromBase64(ENGINE_BASE64);
  try {
    const unpacked = new Response(packed).body?.pipeThrough(new DecompressionStream("gzip"));
    const module = await WebAssembly.compile(await new Response(unpacked).arrayBuffer());
    await init({ module_or_path: module });
    return module;
  } catch (cause) {
    throw new Error(
      "Longrun could not start. It needs WebAssembly with SIMD (Chrome 123, Firefox 121, Safari 17.5 or " +
        `later), and \`'wasm-unsafe-eval'\` in any Content Security Policy. The browser said: ${cause}`,
    );
  }
}

/**
 * @param {string} base64
 * @returns {Uint8Array<ArrayBuffer>}
 */
function fromBase64(base64) {
  // Several times as fast, where a browser has it.
  const decoded = /** @type {any} */ (Uint8Array).fromBase64?.(base64);
  if (decoded) return decoded;
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return bytes;
}
