// What the page as a whole looks like. Charts are laid out on the server, so it must know a phone from a projector.

export const DARK = matchMedia("(prefers-color-scheme: dark)");

/** @param {boolean} presenting */
export function display(presenting) {
  const narrow = innerWidth < 900 || innerHeight < 450; // as in phone.css
  const room = Math.min(innerWidth / 1280, innerHeight / 720) * (presenting ? 1.12 : 1);
  return { narrow, scale: narrow ? 1 : Math.min(3, Math.max(0.75, Math.round(room * 8) / 8)) };
}

/** @param {import("../sources/source.js").Screen["flags"]} flags */
export function applyFlags({ lang, theme, present, chartHeight }) {
  const html = document.documentElement;
  const scheme = theme || (DARK.matches ? "dark" : "light");
  if (html.lang !== lang) html.lang = lang; // setting it restyles the whole page
  if (html.dataset.theme !== scheme) html.dataset.theme = scheme;
  html.classList.toggle("presenting", present);
  html.classList.toggle("has-chart", chartHeight > 0);
}

/** The explanation stays open or shut from screen to screen. @param {boolean} [open] */
export function showExplanation(open = isExplaining()) {
  document.documentElement.classList.toggle("explaining", open);
  document.querySelector("[data-id=explain]")?.setAttribute("aria-expanded", String(open));
}

export function isExplaining() {
  return document.documentElement.classList.contains("explaining");
}
