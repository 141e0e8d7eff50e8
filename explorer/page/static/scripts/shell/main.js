// Puts the page together, once: Streamlit may mount its component again after a lost connection.

import { lightRibbons } from "../pictures/flow.js";
import { ServerSource } from "../sources/source.js";
import { listen } from "./input.js";
import { Shell } from "./shell.js";

/** @type {Shell | undefined} */
let shell;

/** @param {HTMLElement} parent @param {import("../sources/source.js").Source} [source] */
export function showIn(parent, source) {
  if (!shell) {
    document.getElementById("not-started")?.remove();
    shell = new Shell(source ?? new ServerSource(new URL("explorer/", document.baseURI)));
    listen(shell);
    lightRibbons(shell.root);
    shell.arrive();
  }
  if (!parent.contains(shell.root)) parent.append(shell.root);
  return shell;
}
