// The worker, in which the lesson's Python runs. `model.js` is the page's end, and `../host.py` is Python's.

import { Failure, fetchOk, openBundle } from "./bundles.js";
import { install, startPython } from "./python.js";

/**
 * @typedef {object} Setup The first message.
 * @property {Record<string, import("./bundles.js").Bundle>} bundles
 * @property {string} [first] A model to fetch while Python starts, without being asked for it.
 * @property {{ url: string }} plotly
 * @property {string} cache
 *
 * @typedef {object} Request
 * @property {number} id
 * @property {"screen" | "ahead" | "file" | "invitation"} kind
 * @property {object} ask
 * @property {string} wanted A blob's URL, which the page revokes when it no longer wants the answer.
 *
 * @typedef {object} Message
 * @property {number} [id] Of the request that it is about.
 * @property {Answer} [answer]
 * @property {number} [done] The share of the request's work.
 * @property {import("./bundles.js").Cause} [failure]
 * @property {boolean} [fatal] The worker is of no more use.
 * @property {{ received: number, size: number } | null} [loading] Null once nothing is on its way.
 * @property {boolean} [unkept] The browser refused to keep a download.
 *
 * @typedef {{ json?: string, name?: string, data?: Uint8Array<ArrayBuffer>, refused?: string, needs?: string }} Answer
 * @typedef {{ toJs(options: object): Answer, destroy(): void }} PythonAnswer
 * @typedef {{ answer(kind: string, ask: string, goesOn: (share?: number) => boolean): PythonAnswer }} Host
 */

const REPORT_EVERY = 100; // milliseconds

/** @type {Setup} */
let setup;
/** @type {Promise<import("./python.js").Pyodide>} */
let pyodide;
/** @type {Promise<Host>} */
let host;
/** The bundles that are installed, or on their way. @type {Map<string, Promise<void>>} */
const installed = new Map();
/** The downloads that one progress bar stands for. @type {Map<string, { received: number, size: number, ended: boolean }>} */
const downloads = new Map();
let reportedAt = 0;

/** @param {Message} message */
const send = (message) => postMessage(message);

addEventListener("message", (/** @type {MessageEvent<Setup | Request>} */ { data }) => {
  if ("bundles" in data) start(data).catch((error) => send({ failure: causeOf(error), fatal: true }));
  else
    respond(data).then(
      (answer) => send({ id: data.id, answer }),
      (error) => send({ id: data.id, failure: causeOf(error), fatal: !(error instanceof Failure) }),
    );
});

/** Python starts while the model is still arriving. @param {Setup} given */
async function start(given) {
  setup = given;
  pyodide = fetchBundle("pyodide").then(startPython);
  host = installBundle("python").then(async () => /** @type {Host} */ ((await pyodide).pyimport("explorer.hosts.browser.host")));
  if (setup.first) installBundle(setup.first).catch(() => {}); // the request that needs it reports that
  await host;
}

/** Python cannot wait for a download, so it names what it needs, and is asked again. @param {Request} request */
async function respond({ id, kind, ask, wanted }) {
  const python = await host;
  if ("kind" in ask && (ask.kind === "html" || ask.kind === "lesson")) await installPlotly();
  let checkedAt = performance.now();
  /** @param {number} [done] */
  const goesOn = (done) => {
    if (performance.now() - checkedAt < REPORT_EVERY) return true;
    checkedAt = performance.now();
    if (done !== undefined) send({ id, done });
    return isWanted(wanted);
  };
  for (;;) {
    const proxy = python.answer(kind, JSON.stringify(ask), goesOn);
    const answer = proxy.toJs({ dict_converter: Object.fromEntries });
    proxy.destroy();
    if (!answer.needs || kind === "ahead") return answer;
    await installBundle(answer.needs);
    if (!isWanted(wanted)) return {};
  }
}

/**
 * While Python runs, a worker receives no message; and shared memory needs headers that a static host may not send.
 * @param {string} url
 */
function isWanted(url) {
  const request = new XMLHttpRequest();
  try {
    request.open("GET", url, false);
    request.send();
    return request.status === 200;
  } catch {
    return false;
  }
}

/** @param {string} name */
function installBundle(name) {
  const done = installed.get(name) ?? Promise.all([pyodide, fetchBundle(name)]).then((both) => install(...both));
  installed.set(name, done);
  done.catch(() => installed.delete(name));
  return done;
}

/** A handout holds Plotly's script. This puts the page's copy where Plotly's Python package would have it. */
async function installPlotly() {
  const script = new Uint8Array(await (await fetchOk(setup.plotly.url)).arrayBuffer());
  install(await pyodide, { "plotly/package_data/plotly.min.js": script });
}

/** @param {string} name */
async function fetchBundle(name) {
  const download = { received: 0, size: setup.bundles[name].size, ended: false };
  downloads.set(name, download);
  try {
    const { files, isKept } = await openBundle(setup.bundles[name], setup.cache, (bytes) => {
      download.received = bytes;
      if (performance.now() - reportedAt > REPORT_EVERY) reportLoading();
    });
    if (!isKept) send({ unkept: true });
    return files;
  } finally {
    download.ended = true;
    if ([...downloads.values()].every(({ ended }) => ended)) downloads.clear();
    reportLoading();
  }
}

function reportLoading() {
  const sum = (/** @type {"received" | "size"} */ key) => [...downloads.values()].reduce((total, one) => total + one[key], 0);
  send({ loading: downloads.size ? { received: sum("received"), size: sum("size") } : null });
  reportedAt = performance.now();
}

/** @param {unknown} error @returns {import("./bundles.js").Cause} */
function causeOf(error) {
  if (error instanceof Failure) return error.cause;
  console.error(error);
  if (error instanceof RangeError || /MemoryError|out of memory/i.test(String(error))) return "memory";
  const lacksFeature = error instanceof ReferenceError || error instanceof SyntaxError || /^CompileError/.test(String(error));
  return lacksFeature ? "old_browser" : "failed";
}
