// The parts of the page. Only those whose HTML has changed are redrawn.

import { Idiomorph } from "../vendor/idiomorph-0.8.0/idiomorph.esm.js";
import { addDiv, find } from "./dom.js";
import { fitTexts } from "./fitting.js";

// These are replaced whole, since motion.js copies marks from the picture that has just left.
const PICTURES = ["drawing", "carried"];
// On a phone, a chart that asks for no more than the first is fitted to the screen, down to the second. In pixels.
const [TALLEST_FITTED, LOWEST_FITTED] = [420, 280];

export class Regions {
  /** The HTML that each now shows. @type {Record<string, string>} */
  drawn = {};
  /** @type {Record<string, HTMLElement>} */
  elements = {};

  /** In the order in which they are read. @param {HTMLElement} root */
  constructor(root) {
    this.root = root;
    const header = addDiv(root, "header");
    for (const name of ["top", "input", "output"]) this.element(name, header);
    for (const name of ["banner", "map", "heading"]) this.element(name);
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
    for (const name of changed) {
      if (PICTURES.includes(name)) this.element(name).innerHTML = regions[name];
      else morph(this.element(name), regions[name]);
    }
    this.drawn = { ...regions };
    const least = flags.chartHeight > TALLEST_FITTED ? flags.chartHeight : Math.min(flags.chartHeight, LOWEST_FITTED);
    this.element("chart").style.setProperty("--chart-height", `${least}px`);
    if (focused) this.refocus(focused);
    return changed;
  }

  /** The focused element may be gone, or may have been made into another control. @param {string} id */
  refocus(id) {
    const focused = /** @type {HTMLElement} */ (document.activeElement);
    if (focused.dataset.id === id) return;
    focused.blur();
    this.control(id)?.focus({ preventScroll: true });
  }

  /**
   * Lays a screen out unseen, for as long as `use` takes with its chart's area.
   * @param {import("../sources/source.js").Screen} screen @param {(area: HTMLElement) => void} use
   */
  offscreen(screen, use) {
    const stage = Object.assign(document.createElement("div"), { className: "offscreen has-chart" });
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
      for (const chosen of region.querySelectorAll(":is(.tabs, .list) > [aria-current]")) {
        const row = chosen.closest(".lists") ?? chosen.parentElement;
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

/**
 * Changes only what differs. The field in use keeps its value, or its IME composition or its drag would end.
 * @param {HTMLElement} region @param {string} html
 */
function morph(region, html) {
  const field = document.activeElement;
  const inUse = field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement;
  Idiomorph.morph(region, html, {
    morphStyle: "innerHTML",
    ignoreActiveValue: inUse,
    callbacks: {
      afterNodeMorphed(old, fresh) {
        if (inUse && old === field) field.defaultValue = /** @type {typeof field} */ (fresh).defaultValue;
      },
      // The visitor may have opened a menu, or dragged a box taller.
      beforeAttributeUpdated: (name, element) => !(name === "open" || (name === "style" && element.matches("textarea"))),
    },
  });
}
