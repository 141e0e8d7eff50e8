// The parts of the page. Only those whose HTML has changed are redrawn.

import { addDiv, find } from "./dom.js";
import { fitTexts } from "./fitting.js";

const MOSTLY_ALIKE = ["map", "steps"]; // from one screen to the next
const PASSAGE = "textarea:not(.line)";

export class Regions {
  /** The HTML that each now shows. @type {Record<string, string>} */
  drawn = {};
  /** @type {Record<string, HTMLElement>} */
  elements = {};

  /** In the order in which they are read. @param {HTMLElement} root */
  constructor(root) {
    this.root = root;
    for (const name of ["top", "input", "output", "banner", "map", "heading"]) this.element(name);
    this.picture = addDiv(root, "picture");
    for (const name of ["chart", "drawing"]) this.element(name, this.picture);
    this.element("summary").ariaLive = "polite";
    for (const name of ["carried", "words", "steps"]) this.element(name);
  }

  /** Made when it is first asked for. @param {string} name */
  element(name, parent = this.root) {
    this.elements[name] ??= addDiv(parent, name);
    return this.elements[name];
  }

  /** @param {string} id */
  control(id) {
    return find(this.root, `[data-id="${CSS.escape(id)}"]`);
  }

  /** @param {import("../sources/source.js").Screen} screen */
  show({ regions, flags }) {
    const focused = document.activeElement?.getAttribute("data-id");
    const changed = Object.keys(regions).filter((name) => this.drawn[name] !== regions[name]);
    for (const name of changed) (MOSTLY_ALIKE.includes(name) ? mend : redraw)(this.element(name), regions[name]);
    this.drawn = { ...regions };
    this.element("chart").style.setProperty("--chart-height", `${flags.chartHeight}px`);
    // With `:has(.flow)`, the whole page would be restyled each time that Plotly measures a label.
    this.root.classList.toggle("has-flow", this.picture.querySelector(".flow") !== null);
    if (focused && document.activeElement === document.body) this.control(focused)?.focus({ preventScroll: true });
    return changed;
  }

  /**
   * Lays a screen out unseen, for as long as `use` takes with its chart's area.
   * @param {import("../sources/source.js").Screen} screen @param {(area: HTMLElement) => void} use
   */
  rehearse(screen, use) {
    const stage = Object.assign(document.createElement("div"), { className: "rehearsal has-chart" });
    stage.style.width = `${this.root.offsetWidth}px`;
    const twin = new Regions(addDiv(stage, "shell"));
    twin.show(screen);
    this.root.after(stage);
    try {
      fitTexts(stage);
      use(twin.element("chart"));
    } finally {
      stage.remove();
    }
  }

  /** Scrolls each to what is chosen in it. This measures, so it comes after every change to the page. @param {string[]} names */
  revealChoices(names) {
    if (names.includes("heading")) for (const scroller of [this.picture, this.element("words")]) scroller.scrollTop = 0;
    for (const region of names.map((name) => this.element(name))) {
      for (const chosen of region.querySelectorAll(":is(.segments, .tabs, .list) > [aria-current]")) {
        const row = chosen.closest(".experiments") ?? chosen.parentElement;
        if (!row || !(chosen instanceof HTMLElement)) continue;
        row.scrollLeft = chosen.offsetLeft - (row.clientWidth - chosen.clientWidth) / 2;
        row.scrollTop = chosen.getBoundingClientRect().bottom + row.scrollTop - row.getBoundingClientRect().bottom;
      }
      if (!region.matches(".drawing")) continue;
      region.scrollTo(0, 0);
      const [marked, frame] = [
        region.querySelector(".scrolls .in-view")?.getBoundingClientRect(),
        region.getBoundingClientRect(),
      ];
      if (marked && marked.bottom > frame.bottom) region.scrollTop = marked.top - frame.top - region.clientHeight / 3;
    }
  }

  /** Adds a notice to the banner, until the next screen. @param {string} text */
  notify(text) {
    const banner = this.element("banner");
    banner.querySelector(".passing")?.remove();
    banner.append(Object.assign(document.createElement("p"), { className: "notice passing", role: "status", textContent: text }));
    delete this.drawn.banner;
  }
}

/** Keeps the elements that have not changed, with their styles and layout. @param {HTMLElement} region @param {string} html */
function mend(region, html) {
  mendChildren(region, Object.assign(document.createElement("div"), { innerHTML: html }));
  for (const option of region.querySelectorAll("option")) option.selected = option.defaultSelected; // not as last picked
}

/** @param {Node} old @param {Node} fresh */
function mendChildren(old, fresh) {
  const twins = [...fresh.childNodes];
  for (const [n, child] of [...old.childNodes].entries()) {
    const twin = twins[n];
    if (!twin) child.remove();
    else if (child.isEqualNode(twin)) continue;
    else if (child instanceof Element && twin instanceof Element && kindOf(child) === kindOf(twin)) {
      copyAttributes(child, twin);
      mendChildren(child, twin);
    } else child.replaceWith(twin);
  }
  for (const twin of twins.slice(old.childNodes.length)) old.appendChild(twin);
}

/** A control never turns into another, which would take over its focus. @param {Element} element */
function kindOf(element) {
  return `${element.localName} ${element.getAttribute("data-id")}`;
}

/** @param {Element} kept @param {Element} twin */
function copyAttributes(kept, twin) {
  for (const name of kept.getAttributeNames()) if (!twin.hasAttribute(name)) kept.removeAttribute(name);
  for (const { name, value } of twin.attributes) if (kept.getAttribute(name) !== value) kept.setAttribute(name, value);
}

/**
 * The field in use is never replaced, which would end its IME composition or its drag.
 * @param {HTMLElement} region @param {string} html
 */
function redraw(region, html) {
  const fresh = Object.assign(document.createElement("div"), { innerHTML: html });
  const height = find(region, PASSAGE)?.style.height; // as the visitor dragged it
  const field = document.activeElement;
  const inUse = region.contains(field) && (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement);
  const twin = inUse && fresh.querySelector(`${field.localName}[name="${field.name}"]`);
  if (inUse && twin && depth(field, region) === depth(twin, fresh)) replaceAround(field, twin, region);
  else region.replaceChildren(...fresh.childNodes);
  if (height) find(region, PASSAGE)?.style.setProperty("height", height);
}

/** @param {Element | null} element @param {Element} top @returns {number} */
function depth(element, top) {
  return element && element !== top ? 1 + depth(element.parentElement, top) : 0;
}

/** Gives `kept` and its ancestors the attributes and the siblings of their twins. @param {Element} kept @param {Element} twin @param {Element} top */
function replaceAround(kept, twin, top) {
  const [parent, twinParent] = [kept.parentElement, twin.parentElement];
  if (kept === top || !parent || !twinParent) return;
  copyAttributes(kept, twin);
  if (kept instanceof HTMLTextAreaElement && twin instanceof HTMLTextAreaElement) kept.defaultValue = twin.defaultValue;

  const siblings = [...twinParent.childNodes];
  const place = siblings.indexOf(twin);
  for (const node of [...parent.childNodes]) if (node !== kept) node.remove();
  kept.before(...siblings.slice(0, place));
  kept.after(...siblings.slice(place + 1));
  replaceAround(parent, twinParent, top);
}
