// Each task's text, and the recent ones. Only typing replaces what was typed: a link, an example or Back never does.

import { Store } from "./storage.js";

/** @typedef {import("../sources/source.js").Screen} Screen */

export const TEXT_NAMES = ["text", "question"];
const MOST_RECENT = 10; // in each task
const LONGEST_RECENT = 40_000; // characters of a query string; ten longer ones would crowd the storage

/** Every entry is a query string, under its task's name. */
export class Texts {
  /** What was last typed in this tab, with the place reached in it. @type {Store<string>} */
  tab = new Store("tasks", "sessionStorage");
  /** The same for any tab, which is where a new one starts. @type {Store<string>} */
  shared = new Store("tasks", "localStorage");
  /** What this tab last showed, typed or not. @type {Store<string>} */
  left = new Store("left", "sessionStorage");
  /** The latest come first. @type {Store<string[]>} */
  recent = new Store("recent", "localStorage");

  /** The view that each task would reopen on, after this change. @param {string} change */
  views(change) {
    const typed = { ...this.shared.entries, ...this.tab.entries };
    const isBorrowed = new URLSearchParams(change).get("home") === ""; // by an experiment, which gives it back as it was
    const left = Object.entries(this.left.entries).filter(([task]) => isBorrowed || !textsIn(typed[task]));
    return { ...typed, ...Object.fromEntries(left) };
  }

  /** Notes a change of view. @param {Screen} before @param {string} change @param {Screen} after @param {boolean} typed */
  moved(before, change, after, typed) {
    const isNew = typed && Boolean(textsIn(change));
    const isEdited = this.isOwn(before) && new URLSearchParams(change).has("hidden"); // a click made or filled a blank
    this.visited(before);
    if (isNew) this.remember(after.task, after.taskView);
    if (isNew || isEdited) for (const store of [this.tab, this.shared]) store.put(after.task, after.taskView);
    this.visited(after);
  }

  /** Whether the screen shows what was last typed in its task. @param {Screen} screen */
  isOwn({ task, taskView }) {
    const texts = textsIn(taskView);
    return Boolean(texts) && texts === textsIn(this.tab.entries[task] ?? this.shared.entries[task]);
  }

  /** Notes the place that was reached. @param {Screen} screen */
  visited(screen) {
    const { task, taskView } = screen;
    this.left.put(task, taskView);
    if (!this.isOwn(screen)) return;
    this.tab.put(task, taskView);
    if (textsIn(this.shared.entries[task]) === textsIn(taskView)) this.shared.put(task, taskView);
  }

  /** Puts these texts at the top of the recent ones. @param {string} task @param {string} query */
  remember(task, query) {
    const fitting = this.listed(task, [query]).filter((texts) => texts.length <= LONGEST_RECENT);
    this.recent.put(task, fitting.slice(0, MOST_RECENT));
  }

  /** The task's recent texts, each once, after `first`. @param {string} task @param {string[]} first */
  listed(task, first) {
    const every = [...first, ...(this.recent.entries[task] ?? []), this.tab.entries[task], this.shared.entries[task]];
    return [...new Set(every.map(textsIn))].filter((texts) => [...new URLSearchParams(texts).values()].join("").trim());
  }

  clear() {
    for (const store of [this.tab, this.shared, this.left, this.recent]) store.save({});
  }
}

/** The part of a query string that names texts. It is empty where the example is shown. @param {string} [query] */
export function textsIn(query) {
  const named = new URLSearchParams(query);
  return new URLSearchParams(
    TEXT_NAMES.filter((name) => named.has(name)).map((name) => [name, named.get(name) ?? ""]),
  ).toString();
}
