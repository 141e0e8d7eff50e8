// Puts the page together, once: Streamlit may mount its component again after a lost connection.

import { lightRibbons } from "./flow.js";
import { listen } from "./input.js";
import { Shell } from "./shell.js";
import { ServerSource } from "./source.js";

/** @type {Shell | undefined} */
let shell;

/** @param {HTMLElement} parent */
export function showIn(parent) {
  if (!shell) {
    shell = new Shell(new ServerSource(new URL("explorer/", document.baseURI)));
    listen(shell);
    lightRibbons(shell.root);
    shell.arrive();
  }
  if (!parent.contains(shell.root)) parent.append(shell.root);
}
