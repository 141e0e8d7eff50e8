// What the browser keeps. A tab has its own copy, so that two tabs do not disturb each other;
// a new tab starts from what the last one left. Where storage is refused, it lasts until a reload.

const PREFIX = `explorer ${location.pathname} `;

/** @template T */
export class Store {
  /** @param {string} name @param {(entry: T) => boolean} [suitsNewTab] */
  constructor(name, suitsNewTab = () => true) {
    this.key = PREFIX + name;
    const inherited = Object.entries(this.read("localStorage") ?? {}).filter(([, entry]) => suitsNewTab(entry));
    /** @type {Record<string, T>} */
    this.entries = this.read("sessionStorage") ?? Object.fromEntries(inherited);
  }

  /** @param {string} name @param {T | undefined} entry Nothing removes it. */
  put(name, entry) {
    if (entry === this.entries[name]) return;
    if (entry === undefined) delete this.entries[name];
    else this.entries[name] = entry;
    for (const area of /** @type {const} */ (["sessionStorage", "localStorage"])) {
      try {
        window[area].setItem(this.key, JSON.stringify(this.entries));
      } catch {
        // Switched off, or full.
      }
    }
  }

  /** @param {"sessionStorage" | "localStorage"} area @returns {Record<string, T> | null} */
  read(area) {
    try {
      return JSON.parse(window[area].getItem(this.key) ?? "null");
    } catch {
      return null;
    }
  }
}
