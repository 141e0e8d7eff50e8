// Keeps the page's own files, so that the site opens offline. `bundles.js` keeps the large ones.
// The export copies this to the top of the site, after a line that sets `SITE`.

/**
 * @typedef {Event & { waitUntil(work: Promise<unknown>): void }} LifeEvent
 * @typedef {Event & { request: Request, respondWith(response: Promise<Response>): void }} FetchEvent
 * @typedef {object} Scope
 * @property {{ version: string, pageFiles: string[], bundles: string[] }} SITE
 * @property {() => Promise<void>} skipWaiting
 * @property {{ claim(): Promise<void> }} clients
 * @property {((type: "install" | "activate", listener: (event: LifeEvent) => void) => void) &
 *   ((type: "fetch", listener: (event: FetchEvent) => void) => void)} addEventListener
 */

const scope = /** @type {Scope} */ (/** @type {unknown} */ (self));
const absolute = (/** @type {string} */ path) => new URL(path, location.href).href;
const [HOME, INDEX] = [".", "index.html"].map(absolute);
const [PAGE_FILES, BUNDLES] = [scope.SITE.pageFiles.map(absolute), scope.SITE.bundles.map(absolute)];
// Several sites may share a host, and so its caches.
const PAGE_CACHES = `explorer ${HOME} page `;
const PAGE_CACHE = PAGE_CACHES + scope.SITE.version;
const PATIENCE = 3000; // milliseconds for the host to answer, before the kept page is shown

scope.addEventListener("install", (event) => event.waitUntil(keepPage()));
scope.addEventListener("activate", (event) => event.waitUntil(dropOldVersions()));
scope.addEventListener("fetch", (event) => {
  const { mode, url } = event.request;
  if (mode === "navigate" && [HOME, INDEX].includes(url.split(/[?#]/)[0])) event.respondWith(newestPage());
  else if (PAGE_FILES.includes(url)) event.respondWith(kept(url).then((response) => response ?? fetch(url)));
});

/** If any file fails, so does this version, and the one before it stays. */
async function keepPage() {
  const page = await (await fetch(INDEX, { cache: "no-cache" })).text();
  if (!page.includes(scope.SITE.version)) throw new Error("The host is still changing versions.");
  const cache = await caches.open(PAGE_CACHE);
  await cache.addAll(PAGE_FILES);
  await cache.put(INDEX, html(page));
  await scope.skipWaiting();
}

async function dropOldVersions() {
  for (const name of await caches.keys()) if (name.startsWith(PAGE_CACHES) && name !== PAGE_CACHE) await caches.delete(name);
  const bundles = await caches.open(`explorer ${HOME} bundles`);
  for (const request of await bundles.keys()) if (!BUNDLES.includes(request.url)) await bundles.delete(request);
  await scope.clients.claim();
}

/** The host is asked without the address's query, which holds what the visitor typed. */
async function newestPage() {
  const asked = fetch(INDEX, { cache: "no-cache" }).then(async (response) => {
    if (!response.ok) throw new Error(response.statusText);
    return html(await response.text());
  });
  /** @type {Promise<undefined>} */
  const late = new Promise((resolve) => setTimeout(resolve, PATIENCE));
  return (await Promise.race([asked.catch(() => undefined), late])) ?? (await kept(INDEX)) ?? asked;
}

/** @param {string} url */
function kept(url) {
  return caches.match(url, { cacheName: PAGE_CACHE, ignoreVary: true }).catch(() => undefined);
}

/** Some hosts redirect `index.html`, and a browser refuses a redirected response as a page. @param {string} text */
function html(text) {
  return new Response(text, { headers: { "Content-Type": "text/html; charset=utf-8" } });
}
