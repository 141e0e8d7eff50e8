// Motion between screens. The new screen is drawn at once and never altered: copies of its marks fly above it,
// and each mark, with its numbers, is hidden until its copy lands. So stopping at any moment leaves the true screen.

import { addDiv } from "../shell/dom.js";
import { placesInText } from "./marks.js";

/**
 * @typedef {import("./marks.js").Mark} Mark
 * @typedef {import("./marks.js").Marks} Marks
 * @typedef {{ delay: number, duration: number }} Timing
 *
 * As in `lesson/stages/common/motion.py`.
 * @typedef {"arrives" | "becomes" | "loops" | "merges" | "splits" | "falls" | "waits"} How
 * @typedef {{ mark: string, how: How, origins: string[], beat: number | null, shares: number[] }} Move
 * @typedef {{ run: number, moment: string, keys: Record<string, string>, moves: Move[] }} Script
 */

const DURATION = 560; // milliseconds, for all beats together
const EASING = "cubic-bezier(0.4, 0, 0.2, 1)";
const MOST_ENLARGED = 5; // a copy that grew more would blur, so the larger one travels alone
const SMALLEST_TEXT = 0.4;
const STILLNESS = matchMedia("(prefers-reduced-motion: reduce)");
const SVG = "http://www.w3.org/2000/svg";

export class Motion {
  /** @type {Animation[]} */
  running = [];
  /** @type {Promise<unknown>} */
  ended = Promise.resolve();

  /** @param {HTMLElement} root */
  constructor(root) {
    this.layer = Object.assign(addDiv(root, "motion"), { inert: true });
  }

  /** Not for a change of language, size, head or the like. @param {Script | null | undefined} before @param {Script | null} after */
  isDue(before, after) {
    return !STILLNESS.matches && Boolean(after?.moves.length) && (before?.moment !== after?.moment || before?.run !== after?.run);
  }

  /** @param {Move[]} moves @param {Marks} earlier @param {Marks} now */
  play(moves, earlier, now) {
    const possible = moves.flatMap((move) => {
      const [mark, source] = [now.get(move.mark), move.how === "arrives" || move.how === "waits" ? earlier : now];
      const found = move.origins.map((key) => source.get(key));
      const origin = found.find(Boolean);
      const isStill = mark && origin && move.how === "arrives" && isSamePlace(origin.box, mark.box);
      return mark && origin && !isStill ? [{ ...move, mark, origin, found, isSame: origin === source.get(move.mark) }] : [];
    });
    const beats = [...new Set(possible.flatMap((move) => move.beat ?? []))].sort();

    // All measuring comes before the first copy is added, or each copy would cost a layout.
    const split = possible.filter((move) => move.how === "splits");
    const labels = split.map((move) => textOf(move.mark));
    const places = split.length ? placesInText(split[0].origin, labels) : [];

    for (const move of possible) {
      const { how, mark, origin, beat } = move;
      const duration = DURATION / (beat === null ? 1 : beats.length);
      const time = { delay: beat === null ? 0 : beats.indexOf(beat) * duration, duration };
      if (how === "splits") this.fly(copyOf(mark), mark.box, [places[split.indexOf(move)], mark.box], [0.6, 1], time, false);
      else if (how === "merges") this.merge(move.found, move.shares, mark, time);
      else if (how === "falls") this.fall(origin, mark, time);
      else if (how === "arrives" && move.isSame)
        this.fly(copyOf(mark), mark.box, [origin.box, mark.box], [1, 1], time, !textOf(mark));
      else if (how !== "waits") this.become(origin, mark, time, how === "loops");
      this.hide(mark, time);
    }

    const { running } = this;
    this.ended = Promise.allSettled(running.map((animation) => animation.finished));
    this.ended.then(() => running === this.running && this.stop());
  }

  stop() {
    for (const animation of this.running) animation.cancel();
    this.running = [];
    this.layer.replaceChildren();
  }

  /** Copies of both travel together, and one fades into the other. @param {Mark} origin @param {Mark} mark @param {Timing} time */
  become(origin, mark, time, turns = false) {
    const corner = new DOMRect(mark.box.x, origin.box.y, mark.box.width, origin.box.height);
    const way = turns ? [origin.box, corner, mark.box] : [origin.box, mark.box];
    const stretches = !textOf(origin) && !textOf(mark);
    const growth = area(mark.box) / area(origin.box);
    const [hasOld, hasNew] = [growth < MOST_ENLARGED, growth > 1 / MOST_ENLARGED];
    if (hasOld) this.fly(copyOf(origin), origin.box, way, [1, hasNew ? 0 : 1], time, stretches);
    if (hasNew) this.fly(copyOf(mark), mark.box, way, [hasOld ? 0 : 1, 1], time, stretches);
  }

  /** @param {(Mark | undefined)[]} origins @param {number[]} shares @param {Mark} mark @param {Timing} time */
  merge(origins, shares, mark, time) {
    for (const [n, origin] of origins.entries())
      if (origin) this.fly(copyOf(origin), origin.box, [origin.box, mark.box], [1, shares[n]], time);
  }

  /** @param {Mark} origin @param {Mark} mark @param {Timing} time */
  fall(origin, mark, time) {
    const { box, gaps = [] } = mark;
    const curtain = () => {
      const path = document.createElementNS(SVG, "path");
      path.setAttribute("d", gaps.map(({ left, top, right, bottom }) => `M${left} ${top}H${right}V${bottom}H${left}Z`).join(""));
      path.classList.add("curtain");
      return framed(box, [path]);
    };
    const above = new DOMRect(box.x, box.y - box.height / 2, box.width, box.height);
    this.fly(copyOf(origin), origin.box, [box, box], [1, 1], time);
    this.fly(curtain(), box, [above, box], [0.2, 1], time);
    this.fly(curtain(), box, [box, box], [1, 0], { delay: time.delay + time.duration, duration: time.duration / 2 });
  }

  /**
   * Only `transform` and `opacity` change, which the browser can do without painting.
   * @param {HTMLElement} copy @param {DOMRect} home @param {DOMRect[]} way @param {[number, number]} opacity @param {Timing} time
   */
  fly(copy, home, way, opacity, time, stretches = true) {
    const transform = way.map((box) => {
      const down = Math.max(Math.max(box.height, 1) / Math.max(home.height, 1), stretches ? 0 : SMALLEST_TEXT);
      const across = stretches ? Math.max(box.width, 1) / Math.max(home.width, 1) : down;
      const [x, y] = [box.x + (box.width - home.width) / 2 - home.x, box.y + (box.height - home.height) / 2 - home.y];
      return `translate(${x}px, ${y}px) scale(${across}, ${down})`;
    });
    this.running.push(this.layer.appendChild(copy).animate({ transform, opacity }, { ...time, easing: EASING }));
  }

  /** @param {Mark} mark @param {Timing} time */
  hide(mark, { delay, duration }) {
    for (const element of [...mark.parts.map((part) => part.element), ...mark.numbers])
      this.running.push(element.animate({ opacity: [0, 0] }, { delay: delay + duration, fill: "backwards" }));
  }
}

/** @param {DOMRect} box */
function area({ width, height }) {
  return Math.max(width, 1) * Math.max(height, 1);
}

/** @param {DOMRect} one @param {DOMRect} other */
function isSamePlace(one, other) {
  return /** @type {const} */ (["left", "top", "right", "bottom"]).every((side) => Math.abs(one[side] - other[side]) < 2);
}

/** @param {Mark} mark */
function textOf(mark) {
  return mark.parts.map((part) => part.element.textContent).join("");
}

/** Without its numbers, and without the attributes by which the page finds the original. @param {Mark} mark */
function copyOf(mark) {
  const copies = mark.parts.map(({ element, matrix: m }) => {
    const copy = /** @type {Element} */ (element.cloneNode(true));
    for (const name of ["data-key", "data-go", "data-id", "class", "clip-path"]) copy.removeAttribute(name);
    if (m) copy.setAttribute("transform", `matrix(${m.a} ${m.b} ${m.c} ${m.d} ${m.e} ${m.f})`);
    return copy;
  });
  return framed(mark.box, copies, mark.cropped);
}

/** @param {DOMRect} box @param {Element[]} parts In the window's coordinates. */
function framed({ x, y, width, height }, parts, cropped = false) {
  const [frame, svg] = [document.createElement("div"), document.createElementNS(SVG, "svg")];
  const [w, h] = [Math.max(width, 1), Math.max(height, 1)];
  frame.style.cssText = `left: ${x}px; top: ${y}px; width: ${w}px; height: ${h}px`;
  svg.style.overflow = cropped ? "hidden" : "visible";
  svg.setAttribute("viewBox", `${x} ${y} ${w} ${h}`);
  frame.appendChild(svg).append(...parts);
  return frame;
}
