// What the browser keeps. Where storage is refused or full, it lasts until a reload.

const PREFIX = `explorer ${location.pathname} `;

/** @template T */
export class Store {
  /** @type {Record<string, T> | undefined} */
  known;
  isWritable = true;

  /** @param {string} name @param {"sessionStorage" | "localStorage"} area One tab's, or the one that all tabs share. */
  constructor(name, area) {
    this.key = PREFIX + name;
    this.area = area;
  }

  /** Read each time, since another tab may have written. Undefined if nothing was ever saved. */
  read() {
    try {
      if (this.isWritable) this.known = JSON.parse(window[this.area].getItem(this.key) ?? "null") ?? undefined;
    } catch {
      // Switched off, or damaged.
    }
    return this.known;
  }

  get entries() {
    return this.read() ?? {};
  }

  /** @param {string} name @param {T | undefined} entry Nothing removes it. */
  put(name, entry) {
    const entries = { ...this.entries };
    if (entry === entries[name]) return;
    if (entry === undefined) delete entries[name];
    else entries[name] = entry;
    this.save(entries);
  }

  /** @param {Record<string, T>} entries */
  save(entries) {
    this.known = entries;
    try {
      window[this.area].setItem(this.key, JSON.stringify(entries));
      this.isWritable = true;
    } catch {
      this.isWritable = false;
    }
  }
}
