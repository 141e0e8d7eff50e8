// The flow's life: pointing at a token lights its ribbons, and Play sends the computation along the lanes.
// Every animation only leads up to the drawing as the server sent it, so stopping one leaves exactly that.

const CALM = matchMedia("(prefers-reduced-motion: reduce)");
// In milliseconds.
const READING = 2200; // the encoder's pass
const WRITING = 1300; // each of the decoder's
const RETURNING = 650; // the winner's way back
const RESTING = 350;

/** @type {Animation[]} */
let running = [];

/** @param {HTMLElement} root */
export function lightRibbons(root) {
  /** @param {PointerEvent} event */
  const light = ({ target }) => {
    const lane = target instanceof Element ? target.closest(".flow [data-lane]") : null;
    for (const lit of root.querySelectorAll(".flow :is(.lit, .pointed)")) lit.classList.remove("lit", "pointed");
    const stack = lane?.closest(".stack");
    const ribbons = stack?.querySelectorAll(`[data-of="${lane?.getAttribute("data-lane")}"]`) ?? [];
    for (const one of ribbons) one.classList.add("lit");
    if (ribbons.length) stack?.classList.add("pointed");
  };
  // A finger that comes down may be about to scroll, and then the browser reports no "pointerup".
  root.addEventListener("pointerover", (event) => event.pointerType !== "touch" && light(event));
  root.addEventListener("pointerup", (event) => event.pointerType === "touch" && light(event));
}

/**
 * Shows how the step on screen was computed. The encoder runs only before the first.
 * @param {Element} root @returns {number} How long that takes: 0 if there is no flow, or motion is unwanted.
 */
export function runFlow(root) {
  stopFlow();
  const writer = root.querySelector(".flow .writes");
  if (!writer || CALM.matches) return 0;
  let time = 0;
  const reader = root.querySelector(".flow .stack:not(.writes)");
  if (reader && writer.getAttribute("data-followed") === "0") {
    reveal(reader);
    time = pass(reader, time, READING);
  }
  const cue = writer.animate([], time); // a timer that stops with the rest
  cue.onfinish = () => reveal(writer);
  running.push(cue);
  time = pass(writer, time, WRITING);
  return loopBack(writer, time) + RESTING;
}

/** A phone shows one stack at a time, above its step controls. @param {Element} stack */
function reveal(stack) {
  const floor = document.querySelector(".steps")?.getBoundingClientRect().top ?? innerHeight;
  const { top, bottom } = stack.getBoundingClientRect();
  if (top >= 0 && bottom <= floor) return;
  const caption = stack.matches(".writes") && document.querySelector(".summary"); // it follows the candidates
  if (caption instanceof HTMLElement) {
    caption.style.scrollMarginBottom = `${innerHeight - floor}px`;
    caption.scrollIntoView({ block: "end", behavior: "smooth" });
  } else stack.scrollIntoView({ block: "center", behavior: "smooth" });
}

export function stopFlow() {
  for (const animation of running) animation.cancel();
  running = [];
}

/** @param {Element | null} element @param {Keyframe[]} frames @param {number} delay @param {number} duration @param {KeyframeAnimationOptions} [options] */
function move(element, frames, delay, duration, options) {
  if (element) running.push(element.animate(frames, { delay, duration, fill: "backwards", easing: "ease-out", ...options }));
}

/** One stack's parts come to life in turn. @param {Element} stack @param {number} start @param {number} duration */
function pass(stack, start, duration) {
  const beats = [...stack.querySelectorAll(".beat")];
  const each = duration / beats.length;
  beats.forEach((beat, n) => {
    const at = start + n * each;
    // The decoder keeps what earlier steps computed, so only its newest lane waits.
    const isKept = stack.matches(".writes:not(.at-once)") && !beat.matches(".choice");
    const newest = `.followed, [data-lane="${stack.getAttribute("data-followed")}"], .reading:not([display]) .name`;
    for (const mark of isKept ? beat.querySelectorAll(newest) : [beat]) {
      if (!mark.matches(".followed")) move(mark, [{ opacity: 0, offset: 0 }], at, 1.5 * each);
    }
    for (const ribbons of beat.querySelectorAll(".followed")) {
      const drawn = [1.01, 0].map((strokeDashoffset) => ({ strokeDasharray: "1 2", strokeDashoffset }));
      move(ribbons, drawn, at, 2 * each);
    }
  });
  const pulse = stack.querySelector(".pulse");
  const travel = [
    { opacity: 1, transform: "translate(0px, 0px)" },
    { opacity: 1, offset: 0.9 },
    { opacity: 0, transform: `translate(${pulse?.getAttribute("data-to")})` },
  ];
  move(pulse, travel, start, each * beats.filter((beat) => !beat.matches(".choice")).length, { fill: "none", easing: "linear" });
  return start + duration + each;
}

/** The winner travels back to its new lane. @param {Element} stack @param {number} start */
function loopBack(stack, start) {
  const [way, token] = [stack.querySelector(".way"), stack.querySelector(".joins")];
  if (!(way instanceof SVGPathElement && token instanceof SVGGraphicsElement)) return start;
  const { x, y, width, height } = token.getBBox();
  const stops = Array.from({ length: 24 }, (_, n) => way.getPointAtLength((way.getTotalLength() * n) / 24));
  const frames = stops.map((stop, n) => ({
    opacity: n ? 1 : 0,
    transform: `translate(${stop.x - x - width / 2}px, ${stop.y - y - height / 2}px)`,
  }));
  move(way.parentElement, [{ opacity: 0, offset: 0 }], start, RETURNING / 3);
  move(token, [...frames, { transform: "translate(0px, 0px)" }], start, RETURNING, { easing: "ease-in-out" });
  return start + RETURNING;
}
