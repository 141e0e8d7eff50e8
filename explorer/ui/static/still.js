// Streamlit rebuilds a chart whenever its figure changes. A copy of the old one covers the gap, so nothing flashes.

const LONGEST_GAP = 3000; // milliseconds

class Still {
  constructor(parent) {
    this.element = parent.appendChild(Object.assign(document.createElement("div"), { className: "still", hidden: true }));
    this.copy = this.element.attachShadow({ mode: "closed" }); // keeps the copy's ids apart from the chart's
  }

  cover() {
    cancelAnimationFrame(this.frame);
    const layers = chartLayers();
    if (!this.element.hidden || !layers.length) return;
    this.copy.innerHTML = `<style>svg { position: absolute } [style*="fill: rgb(31, 36, 48)"] { fill: var(--ink) !important }</style>`;
    this.copy.append(...layers.map((layer) => layer.cloneNode(true)));
    this.element.hidden = false;
  }

  // `expected` is the `meta` of the chart that the server sent, if it sent one.
  uncoverWhenDrawn(expected, deadline = performance.now() + LONGEST_GAP) {
    cancelAnimationFrame(this.frame);
    const chart = document.querySelector(".js-plotly-plot");
    const drawn = chart?._fullLayout?.meta === expected && Math.abs(chart._fullLayout.height - this.element.clientHeight) < 3;
    if (!expected || drawn || performance.now() > deadline) this.element.hidden = true;
    else if (!this.element.hidden) this.frame = requestAnimationFrame(() => this.uncoverWhenDrawn(expected, deadline));
  }
}

function chartLayers() {
  return [...document.querySelectorAll(".has-chart .js-plotly-plot .main-svg")].slice(0, 2);
}
