// Streamlit draws a visitor's first chart, and in doing so loads Plotly. Later charts are drawn here,
// because Streamlit would rebuild each one from nothing, twice, and the page would flash.

class ChartArea {
  constructor(parent) {
    this.area = parent.appendChild(Object.assign(document.createElement("div"), { className: "chart", role: "figure" }));
    this.plot = document.createElement("div");
    new ResizeObserver(() => this.fit()).observe(this.area);
  }

  show(figure, summary) {
    document.documentElement.classList.toggle("own-chart", Boolean(figure));
    this.area.ariaLabel = summary;
    if (!figure) return this.plot.remove();
    if (!this.plot.isConnected) this.area.append(this.plot);
    Plotly.react(this.plot, { ...figure, layout: { ...figure.layout, ...this.size() } });
  }

  // Before Streamlit removes its chart, so that no frame is empty.
  takeOver() {
    const theirs = document.querySelector("html.has-chart:not(.own-chart) .st-key-chart .js-plotly-plot");
    if (theirs?.layout && window.Plotly?.react) this.show({ data: theirs.data, layout: theirs.layout, config: { displayModeBar: false } }, "");
  }

  size() {
    return { width: this.area.clientWidth, height: this.area.clientHeight };
  }

  fit() {
    const [{ width, height }, layout] = [this.size(), this.plot.layout];
    if (this.plot.isConnected && (layout.width !== width || layout.height !== height)) Plotly.relayout(this.plot, { width, height });
  }
}

function chartLayers() {
  return [...document.querySelectorAll(".has-chart .js-plotly-plot .main-svg")].slice(0, 2);
}
