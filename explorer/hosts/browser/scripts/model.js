// The page's end of the worker. It starts one when it is asked for something, and another after that one has failed.

import { Failure } from "./bundles.js";

/**
 * @typedef {import("./worker.js").Answer} Answer
 * @typedef {import("./worker.js").Message} Message
 */

// A phone that runs out of memory kills the page and loads it again. This mark tells the new page not to do the same.
const STARTING = `explorer ${location.pathname} starting`;

/** A request that the worker has not answered yet. */
export class Pending {
  wanted = URL.createObjectURL(new Blob(["wanted"]));
  since = performance.now();
  /** The share of the work, once the worker has reported any. @type {number | undefined} */
  done;
  /** @type {(answer: Answer) => void} */
  resolve = () => {};
  /** @type {(failure: Failure) => void} */
  reject = () => {};

  /** @param {import("./worker.js").Request["kind"]} kind */
  constructor(kind) {
    this.kind = kind;
    /** @type {Promise<Answer>} */
    const answer = new Promise((resolve, reject) => Object.assign(this, { resolve, reject }));
    this.answer = answer.finally(() => URL.revokeObjectURL(this.wanted));
  }

  /** The answer is then empty, and the worker stops at its next report of progress. */
  cancel() {
    this.resolve({});
  }
}

export class Model {
  /** @type {Worker | undefined} */
  worker;
  /** @type {Message["loading"]} */
  loading;
  isReady = false;
  isUnkept = false;
  wasKilled = markStarting(false);
  /** @type {Map<number, Pending>} */
  pending = new Map();
  lastId = 0;

  /** @param {import("./worker.js").Setup} setup @param {() => void} changed */
  constructor(setup, changed) {
    this.setup = setup;
    this.changed = changed;
    addEventListener("pagehide", () => markStarting(false));
  }

  /** @param {Pending["kind"]} kind @param {object} ask */
  request(kind, ask) {
    const [id, pending] = [++this.lastId, new Pending(kind)];
    this.pending.set(id, pending);
    const forget = () => this.pending.delete(id);
    pending.answer.then(forget, forget);
    try {
      this.worker ??= this.start();
      this.worker.postMessage({ id, kind, ask, wanted: pending.wanted });
    } catch {
      this.stop("old_browser");
    }
    return pending;
  }

  start() {
    if (typeof WebAssembly === "undefined") throw new Failure("old_browser"); // as in Apple's Lockdown Mode
    const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
    worker.onmessage = ({ data }) => this.receive(data);
    worker.onerror = (event) => {
      event.preventDefault();
      this.stop(event.message ? "failed" : "cut"); // there is no message if its script did not arrive
    };
    worker.postMessage(this.setup);
    markStarting(true);
    return worker;
  }

  /** @param {Message} message */
  receive({ id, answer, done, failure, fatal, loading, unkept }) {
    const pending = this.pending.get(id ?? 0);
    if (failure && fatal) this.stop(failure);
    else if (failure) pending?.reject(new Failure(failure));
    else if (answer) pending?.resolve(answer);
    else if (pending) pending.done = done;
    if (loading !== undefined) this.loading = loading;
    if (answer?.json && !this.isReady) {
      this.isReady = true;
      markStarting(false);
    }
    this.isUnkept ||= Boolean(unkept);
    this.changed();
  }

  /** Ends the worker, which frees all its memory. @param {import("./bundles.js").Cause} cause */
  stop(cause) {
    if (this.worker) this.worker.onmessage = null;
    this.worker?.terminate();
    Object.assign(this, { worker: undefined, loading: undefined, isReady: false, isUnkept: false });
    markStarting(false);
    for (const pending of this.pending.values()) pending.reject(new Failure(cause));
  }
}

/** Returns whether the mark was there before. @param {boolean} isStarting */
function markStarting(isStarting) {
  try {
    const before = sessionStorage.getItem(STARTING) !== null;
    if (isStarting) sessionStorage.setItem(STARTING, "");
    else sessionStorage.removeItem(STARTING);
    return before;
  } catch {
    return false; // storage is refused
  }
}
