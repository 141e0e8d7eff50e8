// Two small things that several modules need.

/** @param {HTMLElement} parent @param {string} className */
export function addDiv(parent, className) {
  return parent.appendChild(Object.assign(document.createElement("div"), { className }));
}

/** The first match, typed for its `dataset` and `focus`. @param {ParentNode} parent @param {string} selector */
export function find(parent, selector) {
  return /** @type {HTMLElement | null} */ (parent.querySelector(selector));
}
