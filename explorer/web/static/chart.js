// The chart. Each is drawn from nothing: `Plotly.react` would keep colour bars and labels of the one before.

import { chartMarks } from "./marks.js";
import { loadedPlotly, loadPlotly } from "./plotly.js";

const CONFIG = { displayModeBar: false, scrollZoom: false, doubleClick: false, showTips: false, typesetMath: false };

export class ChartArea {
  /** @type {import("./plotly.js").Figure | null} */
  figure = null;
  drawnSize = "";

  /** @param {HTMLElement} area @param {(change: string) => void} go */
  constructor(area, go) {
    this.go = go;
    this.area = Object.assign(area, { role: "figure" });
    this.plot = document.createElement("div");
    new ResizeObserver(() => this.draw()).observe(this.area);
  }

  /** @param {import("./plotly.js").Figure | null} figure @param {string} summary */
  show(figure, summary) {
    this.figure = figure;
    this.drawnSize = "";
    this.area.ariaLabel = summary;
    if (!figure) this.plot.remove();
    else if (loadedPlotly()) this.draw();
    else loadPlotly().then(() => this.draw());
  }

  draw() {
    const [plotly, width, height] = [loadedPlotly(), this.area.clientWidth, this.area.clientHeight];
    const size = `${width} ${height}`;
    if (!plotly || !this.figure || !width || size === this.drawnSize || matchMedia("print").matches) return;
    this.drawnSize = size;
    if (!this.plot.isConnected) this.area.append(this.plot);
    const { data, layout } = structuredClone(this.figure); // Plotly writes its ranges into what it is given
    fitRowLabels({ data, layout }, height);
    plotly.newPlot(this.plot, { data, layout: { ...layout, width, height }, config: CONFIG }).then((plot) => {
      plot.on("plotly_click", ({ points }) => this.go(changeFor(points[0])));
      // With these, print.css can scale the chart to the paper.
      for (const layer of plot.querySelectorAll(".main-svg")) layer.setAttribute("viewBox", `0 0 ${size}`);
      plot.style.setProperty("--shape", `${width} / ${height}`);
    });
  }

  /** Those with a key are listed under it too. @param {Record<string, string>} keys */
  marks(keys) {
    /** @type {import("./marks.js").Marks} */
    const marks = this.figure ? chartMarks(this.plot, this.figure) : new Map();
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
