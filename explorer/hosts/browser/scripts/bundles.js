// Downloads the bundles that `explorer/exports/site/bundles.py` packs, and keeps them for the next visit.

/**
 * @typedef {{ url: string, size: number }} Bundle
 * @typedef {"cut" | "missing" | "memory" | "old_browser" | "failed"} Cause Each has a line under `[site]` in the language files.
 */

const STALL = 30; // seconds without a byte, after which a download counts as cut

/** Why the model cannot be used just now. */
export class Failure extends Error {
  /** @param {Cause} cause */
  constructor(cause) {
    super(cause);
    this.cause = cause;
  }
}

/** @param {string} url @param {RequestInit} [options] */
export async function fetchOk(url, options) {
  const response = await fetch(url, options).catch(cut);
  if (!response.ok) throw new Failure(response.status < 500 ? "missing" : "cut");
  return response;
}

/**
 * Returns a bundle's files by their paths, and whether the browser has kept it.
 * @param {Bundle} bundle @param {string} cacheName @param {(bytes: number) => void} received
 */
export async function openBundle({ url, size }, cacheName, received) {
  const cache = await openCache(cacheName);
  const kept = await cache
    ?.match(url)
    .then((response) => response && unpack(response))
    .catch(() => undefined); // a damaged copy is replaced
  if (kept) {
    received(size);
    return { files: kept, isKept: true };
  }
  const packed = await download(url, size, received);
  const files = await unpack(new Response(packed));
  const isKept = await cache?.put(url, new Response(packed)).then(
    () => true,
    () => false,
  );
  return { files, isKept };
}

/** Returns nothing where storage is refused, and on a page without HTTPS. @param {string} name */
async function openCache(name) {
  try {
    return await caches.open(name);
  } catch {
    return undefined;
  }
}

/** @param {string} url @param {number} size @param {(bytes: number) => void} received */
async function download(url, size, received) {
  const [bytes, stop] = [new Uint8Array(size), new AbortController()];
  let [length, idle] = [0, 0];
  const watch = setInterval(() => ++idle > STALL && stop.abort(), 1000); // ticks, so that Python's busy spells do not count
  try {
    // The browser's own cache could hold a damaged copy, and give it again at every retry.
    const reader = (await fetchOk(url, { signal: stop.signal, cache: "no-cache" })).body?.getReader();
    for (let chunk = await reader?.read(); chunk?.value; chunk = await reader?.read()) {
      bytes.set(chunk.value, length);
      length += chunk.value.length;
      idle = 0;
      received(length);
    }
  } catch (error) {
    throw error instanceof Failure ? error : new Failure("cut");
  } finally {
    clearInterval(watch);
  }
  return bytes;
}

/**
 * Each piece goes straight into its file, since a phone has no memory for a second copy of a model.
 * Gzip's checksum fails on a bundle that is cut short or changed. @param {Response} packed
 */
async function unpack(packed) {
  const reader = packed.body?.pipeThrough(new DecompressionStream("gzip")).getReader();
  let piece = new Uint8Array();
  /** @param {number} size */
  const take = async (size) => {
    const bytes = new Uint8Array(size);
    for (let filled = 0; filled < size; ) {
      if (!piece.length) piece = (await reader?.read().catch(() => undefined))?.value ?? cut();
      const part = piece.subarray(0, size - filled);
      bytes.set(part, filled);
      filled += part.length;
      piece = piece.subarray(part.length);
    }
    return bytes;
  };
  const listing = await take(new DataView((await take(4)).buffer).getUint32(0));
  /** @type {Record<string, Uint8Array<ArrayBuffer>>} */
  const files = {};
  for (const [path, size] of JSON.parse(new TextDecoder().decode(listing))) files[path] = await take(size);
  await reader?.read().catch(cut); // the checksum comes last
  return files;
}

/** @returns {never} */
function cut() {
  throw new Failure("cut");
}
