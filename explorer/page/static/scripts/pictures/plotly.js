// Loads Plotly, and names the little of it that the page uses.

/**
 * @typedef {{ tickmode?: string, tickvals: number[], tickfont?: { size: number }, domain: number[], range?: number[] }} Axis
 * @typedef {{ xref: string, yanchor?: string }} Note
 * @typedef {{ margin: { t: number, b: number }, annotations: Note[], [axis: `yaxis${string}`]: Axis }} Layout
 * @typedef {{ xaxis?: string, yaxis?: string, textfont?: { size?: number }, z?: (number | null)[][], meta?: Links }} Trace
 * @typedef {{ data: Trace[], layout: Layout }} Figure
 * @typedef {{ all?: string, points?: string[], cells?: string[][], rows?: string[], columns?: string[] }} Links
 * @typedef {{ data: { meta?: Links }, pointIndex: number | number[] }} Point
 * @typedef {HTMLElement & { on(event: "plotly_click", listener: (click: { points: Point[] }) => void): void }} Plot
 * @typedef {(element: HTMLElement, figure: object) => Promise<Plot>} Draw
 * @typedef {{ newPlot: Draw, react: Draw, Fx: { unhover(plot: HTMLElement): void } }} Plotly
 */

const RETRY_PAUSE = 1000; // milliseconds

/** @type {Promise<void> | undefined} */
let loading;
let address = async () => new URL("../plotly.min.js", import.meta.url).href;

/** @param {() => Promise<string>} other */
export function usePlotlyAt(other) {
  address = other;
}

/** @returns {Plotly | undefined} */
export function loadedPlotly() {
  return Reflect.get(window, "Plotly");
}

/** Keeps trying while the server is away. */
export function loadPlotly() {
  loading ??= address().then((src) => new Promise((resolve) => attempt(src, resolve)));
  return loading;
}

/** @param {string} src @param {() => void} loaded */
function attempt(src, loaded) {
  const script = Object.assign(document.createElement("script"), { src, onload: () => loaded() });
  script.onerror = () => {
    script.remove();
    setTimeout(attempt, RETRY_PAUSE, src, loaded);
  };
  document.head.append(script);
}
