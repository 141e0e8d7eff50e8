// The chart. Drawing one takes most of a step's time, so the last few are kept, and the next is drawn beforehand.

import { chartMarks } from "./marks.js";
import { loadedPlotly, loadPlotly } from "./plotly.js";

/**
 * @typedef {import("./plotly.js").Figure} Figure
 * @typedef {{ plot: HTMLElement, figure: Figure, size: string }} Drawn
 */

const CONFIG = {
  displayModeBar: false,
  scrollZoom: false,
  doubleClick: false,
  showTips: false,
  typesetMath: false,
  showAxisDragHandles: false,
};
const MOST_KEPT = 4;

export class ChartArea {
  /** @type {Figure | null} */
  figure = null;
  /** @type {Drawn | undefined} */
  shown;
  /** The latest come last. @type {Drawn[]} */
  kept = [];

  /** @param {HTMLElement} area @param {(change: string) => void} go */
  constructor(area, go) {
    this.go = go;
    this.area = Object.assign(area, { role: "figure" });
    // Plotly takes any touch for a click, a swipe too. Kept from touches, it gets the mouse events that follow a real tap.
    area.addEventListener("touchstart", (event) => event.stopPropagation(), { capture: true, passive: true });
    area.addEventListener("click", ({ target }) => {
      // Plotly reports no click on a row's label. The first trace's `meta` says what one changes.
      const label = target instanceof Element && target.closest(".ytick");
      const row = label ? [...area.querySelectorAll(".ytick")].indexOf(label) : -1;
      const change = this.figure?.data[0]?.meta?.rows?.[row];
      if (change) this.go(change);
    });
    new ResizeObserver(() => this.draw()).observe(this.area);
  }

  /** @param {Figure | null} figure @param {string} summary */
  show(figure, summary) {
    this.figure = figure;
    this.area.ariaLabel = summary;
    if (this.shown) loadedPlotly()?.Fx.unhover(this.shown.plot);
    if (!figure) this.area.replaceChildren();
    else if (loadedPlotly()) this.draw();
    else loadPlotly().then(() => this.draw());
  }

  draw() {
    if (!this.figure || matchMedia("print").matches) return;
    this.shown = this.drawIn(this.area, this.figure, this.shown) ?? this.shown;
  }

  /** @param {Figure} figure */
  holds(figure) {
    return this.kept.some((one) => one.figure === figure);
  }

  /** @param {HTMLElement} area @param {Figure} figure @param {Drawn} [spare] One that may be drawn over. */
  drawIn(area, figure, spare) {
    const [plotly, width, height] = [loadedPlotly(), area.clientWidth, area.clientHeight];
    if (!plotly || !width) return;
    const size = `${width} ${height}`;
    const ready = this.kept.find((one) => one.figure === figure && one.size === size);
    const alike = spare?.size === size && shapeOf(spare.figure) === shapeOf(figure) ? spare : undefined;
    const plot = (ready ?? alike)?.plot ?? document.createElement("div");
    if (plot.parentElement !== area) area.replaceChildren(plot);
    const drawn = { plot, figure, size };
    this.kept = [...this.kept.filter((one) => one.plot !== plot), drawn].slice(-MOST_KEPT);
    if (ready) return drawn;

    // With this and a viewBox, print.css can scale the chart to the paper. Set later, it would restyle every mark.
    plot.style.setProperty("--shape", `${width} / ${height}`);
    const { data, layout } = structuredClone(figure); // Plotly writes its ranges into what it is given
    fitRowLabels({ data, layout }, height);
    plotly[alike ? "react" : "newPlot"](plot, { data, layout: { ...layout, width, height }, config: CONFIG }).then((done) => {
      if (!alike) done.on("plotly_click", ({ points }) => this.go(changeFor(points[0])));
    });
    for (const layer of plot.querySelectorAll(".main-svg")) layer.setAttribute("viewBox", `0 0 ${size}`);
    return drawn;
  }

  /** Those with a key are listed under it too. @param {Record<string, string>} keys */
  marks(keys) {
    /** @type {import("./marks.js").Marks} */
    const marks = this.figure ? chartMarks(this.area, this.figure) : new Map();
    for (const [name, key] of Object.entries(keys)) {
      const mark = marks.get(name);
      if (mark && !marks.has(key)) marks.set(key, mark);
    }
    return marks;
  }

  async ready() {
    if (this.figure) await loadPlotly();
  }

  /** The picture itself, without the layer of tooltips. */
  layers() {
    return [...this.area.querySelectorAll(".main-svg")].slice(0, 2);
  }
}

/**
 * `Plotly.react` is quicker than a new chart, but keeps colour bars and labels that a figure no longer has.
 * So it is used only between figures that differ in nothing but their numbers and words. @param {Figure} figure
 */
function shapeOf(figure) {
  const inBulk = ["z", "customdata", "hovertext", "meta"];
  return JSON.stringify(figure, (name, value) => {
    if (inBulk.includes(name) || typeof value === "number") return 0;
    return typeof value === "string" && !["type", "mode"].includes(name) ? Boolean(value) : value;
  });
}

/**
 * The server does not know the chart's height, so labels that are taller than their rows shrink here.
 * @param {import("./plotly.js").Figure} figure @param {number} height
 */
function fitRowLabels({ data, layout }, height) {
  for (const name of Object.keys(layout).filter((key) => key.startsWith("yaxis"))) {
    const { tickmode, tickvals, tickfont, domain, range } = layout[/** @type {"yaxis"} */ (name)];
    if (tickmode !== "array" || tickvals.length < 2 || !tickfont || !range) continue;
    const pixels = (height - layout.margin.t - layout.margin.b) * (domain[1] - domain[0]);
    const pitch = pixels * Math.abs((tickvals[1] - tickvals[0]) / (range[1] - range[0]));
    const inRows = data.filter((trace) => trace.yaxis === name.replace("axis", "")).map((trace) => trace.textfont);
    for (const font of [tickfont, ...inRows]) if (font?.size) font.size = Math.max(1, Math.min(font.size, Math.floor(pitch)));
  }
}

/** Each trace's `meta` says what a click on its points changes. @param {import("./plotly.js").Point} point */
function changeFor(point) {
  const { all, points, cells, rows, columns } = point.data.meta ?? {};
  const [row, column] = [point.pointIndex].flat();
  return [all, points?.[row], cells?.[row][column], rows?.[row], columns?.[column]].filter(Boolean).join("&");
}
