// What was typed but not submitted, for each field of each task.

import { Store } from "./storage.js";
import { TEXT_NAMES } from "./texts.js";

/**
 * A draft shows only over the value that it was typed over, so a link that names another text wins.
 * @typedef {{ text: string, over: string | null }} Draft
 * @typedef {import("../sources/source.js").Screen} Screen
 * @typedef {HTMLInputElement | HTMLTextAreaElement} Field
 */

export const TEXT_FIELDS = "input[type=text][name], textarea[name]";

export class Drafts {
  /** A tab has its own, so that two tabs do not disturb each other. @type {Store<Draft>} */
  tab = new Store("drafts", "sessionStorage");
  /** The latest of any tab. @type {Store<Draft>} */
  shared = new Store("drafts", "localStorage");

  constructor() {
    const overExamples = Object.entries(this.shared.entries).filter(([, draft]) => draft.over === null);
    if (!this.tab.read()) this.tab.save(Object.fromEntries(overExamples));
  }

  /** @param {Screen} screen @param {Field} field */
  typed(screen, field) {
    const key = `${screen.task} ${field.name}`;
    const draft = { text: field.value, over: new URLSearchParams(screen.view).get(field.name) };
    if (field.value === field.defaultValue) this.amend(key, undefined);
    else for (const store of [this.tab, this.shared]) store.put(key, draft);
  }

  /** Changes this tab's draft, and the shared one unless another tab has typed since. @param {string} key @param {Draft} [draft] */
  amend(key, draft) {
    if (this.shared.entries[key]?.text === this.tab.entries[key]?.text) this.shared.put(key, draft);
    this.tab.put(key, draft);
  }

  /** The task's unsent texts as query strings, this tab's first. @param {string} task */
  unsent(task) {
    return [this.tab.entries, this.shared.entries].map((drafts) => {
      const names = TEXT_NAMES.filter((name) => drafts[`${task} ${name}`]);
      return new URLSearchParams(names.map((name) => [name, drafts[`${task} ${name}`].text])).toString();
    });
  }

  clear() {
    for (const store of [this.tab, this.shared]) store.save({});
  }

  /** To pass to `answered`, which can then tell what was typed in the meantime. */
  snapshot() {
    return this.tab.entries;
  }

  /**
   * A change that fills a field ends its draft. Any other draft carries over to the new screen.
   * Returns the drafts that something else has taken the place of, as a query string.
   * @param {Screen} before @param {string} change @param {Screen} after @param {Record<string, Draft>} snapshot
   */
  answered(before, change, after, snapshot) {
    const [old, named, now] = [before.view, change, after.view].map((query) => new URLSearchParams(query));
    const displaced = new URLSearchParams();
    for (const [key, draft] of Object.entries(this.tab.entries)) {
      const [task, name] = key.split(" ");
      if (task !== after.task) continue;
      const filled = named.get(name) || named.get(name) === draft.text;
      if (filled && draft.text === snapshot[key]?.text) {
        if (named.get(name) !== draft.text) displaced.set(name, draft.text);
        this.amend(key, undefined);
      } else if (task === before.task && draft.over === old.get(name)) this.amend(key, { ...draft, over: now.get(name) });
    }
    return displaced.toString();
  }

  /** @param {Screen} screen @param {HTMLElement} root */
  restore(screen, root) {
    const [view, drafts] = [new URLSearchParams(screen.view), this.tab.entries];
    for (const field of /** @type {NodeListOf<Field>} */ (root.querySelectorAll(TEXT_FIELDS))) {
      const draft = drafts[`${screen.task} ${field.name}`];
      const text = draft?.over === view.get(field.name) ? draft.text : field.defaultValue;
      if (field.value !== text) field.value = text;
    }
  }
}
