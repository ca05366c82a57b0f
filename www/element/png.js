// PNG files that carry their link and their resolution.
import { buf as crc32 } from "crc-32";

/** The signature and the IHDR chunk, which must come first. */
const HEADER_BYTES = 33;
const INCHES_PER_METRE = 39.3701;

/**
 * @param {HTMLCanvasElement} canvas
 * @param {string} link
 * @param {number} dotsPerInch
 */
export async function png(canvas, link, dotsPerInch) {
  /** @type {Blob} */
  const plain = await new Promise((resolve) => canvas.toBlob((blob) => resolve(/** @type {Blob} */ (blob))));
  const density = bigEndian(Math.round(dotsPerInch * INCHES_PER_METRE));
  const chunks = [chunk("pHYs", [...density, ...density, 1]), chunk("tEXt", ascii(`Source\0${link}`))];
  return new Blob([plain.slice(0, HEADER_BYTES), ...chunks, plain.slice(HEADER_BYTES)]);
}

/**
 * @param {string} type
 * @param {number[]} data
 */
function chunk(type, data) {
  const body = [...ascii(type), ...data];
  return new Uint8Array([...bigEndian(data.length), ...body, ...bigEndian(crc32(body))]);
}

const ascii = (/** @type {string} */ text) => [...new TextEncoder().encode(text)];
const bigEndian = (/** @type {number} */ word) => [24, 16, 8, 0].map((shift) => (word >>> shift) & 255);
