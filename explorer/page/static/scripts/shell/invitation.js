// Join's code and link. They are asked for only while Join is open, so that stepping does not pay for them.

import { find } from "./dom.js";

/** @param {import("./shell.js").Shell} shell */
export async function showInvitation(shell) {
  const [panel, screen] = [find(shell.root, ".join"), shell.screen];
  panel?.classList.remove("ready", "was-copied");
  if (!screen || !panel?.closest("details")?.open) return;
  const { address, link, code, notice } = await shell.source.invitation({ ...shell.ask(), lang: screen.flags.lang });
  if (screen !== shell.screen) return; // a later one is on its way
  Object.assign(find(panel, ".code") ?? {}, { innerHTML: code });
  find(panel, ".notice")?.replaceChildren(notice);
  find(panel, "b")?.replaceChildren(address);
  Object.assign(panel.querySelector("input") ?? {}, { value: link });
  panel.classList.add("ready");
}

/** @param {HTMLElement} root */
export function copyLink(root) {
  const panel = find(root, ".join");
  panel?.querySelector("input")?.select();
  // `navigator.clipboard` does not exist on a plain http address, which a classroom's is.
  panel?.classList.toggle("was-copied", document.execCommand("copy"));
  find(root, "[data-id=copy]")?.focus(); // so that the clicker works straight away
}
