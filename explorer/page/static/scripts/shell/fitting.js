// Lets the input and the output be read whole. header.css gives each size its type and its most lines.

const SIZES = ["short", "long", "longer"];

/** Gives each box the first size that holds its text. @param {HTMLElement} root */
export function fitTexts(root) {
  for (const box of /** @type {NodeListOf<HTMLElement>} */ (root.querySelectorAll(".input textarea, .output output"))) {
    const fitted = () => `${box.dataset.size} ${box.offsetWidth} ${box instanceof HTMLTextAreaElement ? box.value : ""}`;
    if (lastFitted.get(box) === fitted()) continue; // trying a size lays the whole page out
    SIZES.some((size) => holdsItsText(box, size));
    // One that may have to scroll must be within the keyboard's reach.
    if (box instanceof HTMLOutputElement && box.dataset.size === "longer") box.tabIndex = 0;
    lastFitted.set(box, fitted());
  }
}

/** @type {WeakMap<HTMLElement, string>} */
const lastFitted = new WeakMap();

/** @param {HTMLElement} box @param {string} size */
function holdsItsText(box, size) {
  box.dataset.size = size;
  if (box instanceof HTMLTextAreaElement) {
    // `field-sizing: content` does this from iOS 26.2.
    box.style.setProperty("--needed", "0px");
    box.style.setProperty("--needed", `${box.scrollHeight + box.offsetHeight - box.clientHeight}px`);
  }
  return box.scrollHeight <= box.clientHeight + Number.parseFloat(getComputedStyle(box).fontSize) / 2; // tall letters stick out
}
