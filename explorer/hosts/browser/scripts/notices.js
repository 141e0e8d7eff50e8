// The lines above the page that say what is loading, or what went wrong.

/**
 * @typedef {object} Notice
 * @property {string} text
 * @property {number | null} [share] Of a progress bar. Null if it is not known.
 * @property {boolean} [isAlert]
 * @property {boolean} [floats] It is brief, so the page does not make room for it.
 * @property {{ id: string, label: string, press: () => void }[]} [buttons]
 */

export class Notices {
  root = Object.assign(document.createElement("aside"), { className: "site-notices" });
  /** @type {Map<string, { line: HTMLElement, shape: string }>} */
  shown = new Map();

  /** Puts up the notice of this name, changes it, or takes it away. @param {string} name @param {Notice | undefined} notice */
  show(name, notice) {
    const shape = JSON.stringify({ ...notice, share: undefined });
    if (this.shown.get(name)?.shape !== shape) {
      this.shown.get(name)?.line.remove();
      this.shown.delete(name);
      if (notice) this.shown.set(name, { line: this.root.appendChild(lineOf(name, notice)), shape });
    }
    // Only the bar changes during a download, so that a screen reader says the line once and a button keeps its focus.
    const bar = this.shown.get(name)?.line.querySelector("progress");
    if (typeof notice?.share === "number") bar?.setAttribute("value", String(notice.share));
    else bar?.removeAttribute("value");
  }
}

/** @param {string} name @param {Notice} notice */
function lineOf(name, { text, share, isAlert, floats, buttons = [] }) {
  const line = Object.assign(document.createElement("div"), { className: floats ? "floats" : "" });
  line.dataset.id = name;
  line.append(Object.assign(document.createElement("p"), { role: isAlert ? "alert" : "status", textContent: text }));
  if (share !== undefined) line.append(Object.assign(document.createElement("progress"), { ariaLabel: text }));
  for (const { id, label, press } of buttons) {
    const button = Object.assign(document.createElement("button"), { type: "button", textContent: label, onclick: press });
    line.appendChild(button).dataset.id = id;
  }
  return line;
}
