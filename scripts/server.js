// A static file server on this computer's loopback address.
import { once } from "node:events";
import { createServer } from "node:http";
import sirv from "sirv";

/**
 * @param {string} folder
 * @param {number} [port] by default any free one
 * @returns {Promise<{ url: string, close: () => void }>} the address ends in a slash
 */
export async function serve(folder, port = 0) {
  const server = createServer(sirv(folder, { dev: true, etag: true })).listen(port, "127.0.0.1");
  await once(server, "listening");
  const address = /** @type {import("node:net").AddressInfo} */ (server.address());
  return { url: `http://127.0.0.1:${address.port}/`, close: () => server.close().closeAllConnections() };
}
