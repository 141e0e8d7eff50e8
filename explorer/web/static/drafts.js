// What was typed but not submitted, for each field of each task.

import { Store } from "./storage.js";

/**
 * A draft shows only over the value that it was typed over, so a link that names another text wins.
 * @typedef {{ text: string, over: string | null }} Draft
 * @typedef {import("./source.js").Screen} Screen
 * @typedef {HTMLInputElement | HTMLTextAreaElement} Field
 */

export const TEXT_FIELDS = "input[type=text][name], textarea[name]";

export class Drafts {
  /** @type {Store<Draft>} */
  store = new Store("drafts", (draft) => draft.over === null);

  /** @param {Screen} screen @param {Field} field */
  typed(screen, field) {
    const draft = { text: field.value, over: new URLSearchParams(screen.view).get(field.name) };
    this.store.put(`${screen.task} ${field.name}`, field.value === field.defaultValue ? undefined : draft);
  }

  /** To pass to `answered`, which can then tell what was typed in the meantime. */
  snapshot() {
    return { ...this.store.entries };
  }

  /**
   * A change that fills a field ends its draft. Any other draft carries over to the new screen.
   * @param {Screen} before @param {string} change @param {Screen} after @param {Record<string, Draft>} snapshot
   */
  answered(before, change, after, snapshot) {
    const [old, named, now] = [before.view, change, after.view].map((query) => new URLSearchParams(query));
    for (const [key, draft] of Object.entries(this.store.entries)) {
      const [task, name] = key.split(" ");
      if (task !== after.task) continue;
      const filled = named.get(name) || named.get(name) === draft.text;
      if (filled && draft.text === snapshot[key]?.text) this.store.put(key, undefined);
      else if (task === before.task && draft.over === old.get(name)) this.store.put(key, { ...draft, over: now.get(name) });
    }
  }

  /** @param {Screen} screen @param {HTMLElement} root */
  restore(screen, root) {
    const view = new URLSearchParams(screen.view);
    for (const field of /** @type {NodeListOf<Field>} */ (root.querySelectorAll(TEXT_FIELDS))) {
      const draft = this.store.entries[`${screen.task} ${field.name}`];
      const text = draft?.over === view.get(field.name) ? draft.text : field.defaultValue;
      if (field.value !== text) field.value = text;
    }
  }
}
