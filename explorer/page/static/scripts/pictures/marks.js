// Finds the marks that can move, and where they are in the window.

/**
 * @typedef {object} Mark
 * @property {{ element: Element, matrix: DOMMatrix | null }[]} parts What draws it.
 * @property {DOMRect} box
 * @property {Element[]} numbers Labels that are true only while it is in its place.
 * @property {boolean} [cropped] Its parts reach beyond its box.
 * @property {DOMRect[]} [gaps] A heatmap's empty cells.
 *
 * @typedef {Map<string, Mark>} Marks
 */

const NUMBER = /^[−+-]?[\d∞]/;

/** Those in sight, in the drawings of a region. @param {HTMLElement} region @returns {Marks} */
export function drawnMarks(region) {
  const [marks, frame] = [new Map(), region.getBoundingClientRect()];
  for (const group of region.querySelectorAll("[data-key]")) {
    const [key, box] = [group.getAttribute("data-key") ?? "", group.getBoundingClientRect()];
    if (box.bottom < frame.top || box.top > frame.bottom) continue;
    // A token may itself be a number, and is the first text of its chip.
    const texts = [...group.querySelectorAll("text")].slice(key.startsWith("token/") ? 1 : 0);
    const numbers = texts.filter((text) => NUMBER.test(text.textContent ?? ""));
    const children = [...group.children].filter((child) => !numbers.some((number) => child.contains(number)));
    marks.set(key, numbers.length ? markOf(children, numbers) : markOf([group], [], box));
  }
  return marks;
}

/**
 * Each panel, its rows and their labels, as `lesson/stages/common/motion.py` names them.
 * @param {HTMLElement} plot @param {import("./plotly.js").Figure} figure @returns {Marks}
 */
export function chartMarks(plot, { data, layout }) {
  /** @type {Marks} */
  const marks = new Map();
  const panels = Object.keys(layout).filter((name) => name.startsWith("xaxis"));
  panels.forEach((name, n) => {
    const [x, y] = ["x", "y"].map((axis) => axis + name.slice("xaxis".length));
    const within = (/** @type {string} */ selector) => [...plot.querySelectorAll(`.subplot.${x}${y} ${selector}`)];
    const cells = data.find((trace) => trace.xaxis === x && trace.z)?.z;
    const bars = within(".barlayer .point").map(barMark);
    const shapes = within(cells ? ".hm image" : bars.length ? ".barlayer" : ".scatterlayer .trace");
    if (!shapes.length) return;
    const notes = layout.annotations.flatMap(({ xref, yanchor }, index) =>
      xref.split(" ")[0] === x && yanchor !== "bottom" ? [...plot.querySelectorAll(`.annotation[data-index="${index}"]`)] : [],
    ); // all but its title
    const numbers = [...within(cells ? ".scatterlayer" : `.${x}tick`), ...notes];
    // Bars are measured by their frame, and a histogram by its last trace, the single values.
    const gauge = bars.length ? plot.querySelector(`.nsewdrag[data-subplot="${x}${y}"]`) : shapes.at(-1);
    const panel = markOf(shapes, numbers, gauge?.getBoundingClientRect());
    marks.set(`panel/${n}`, { ...panel, gaps: cells && gapsIn(panel.box, cells) });
    const rows = cells?.map((_, row) => ({ ...panel, box: share(panel.box, row, cells.length), cropped: true })) ?? bars;
    for (const [row, mark] of rows.entries()) marks.set(`panel/${n}/row/${row}`, mark);
    for (const [row, label] of within(`.${y}tick text`).entries()) marks.set(`panel/${n}/label/${row}`, markOf([label]));
  });
  return marks;
}

/**
 * Where each of `pieces` stands in a mark's text. One that is not there gets the place where it would have been.
 * @param {Mark} mark @param {string[]} pieces
 */
export function placesInText(mark, pieces) {
  const letters = mark.parts
    .flatMap(({ element }) => [...element.querySelectorAll("text")])
    .flatMap(({ firstChild: node }) => (node ? (node.textContent ?? "").split("").map((_, at) => ({ node, at })) : []));
  const text = letters.map(({ node, at }) => node.textContent?.[at]).join("");
  let end = 0;
  return pieces.map((piece) => {
    const bare = piece.replace(/^[␣▁]/, "");
    const found = bare ? text.indexOf(bare, end) : -1;
    if (found >= 0) end = found + bare.length;
    const [first, last] = [found < 0 ? end - 1 : found, end - 1].map((index) => letters[Math.max(0, index)]);
    if (!first) return mark.box;
    const range = new Range();
    range.setStart(first.node, first.at);
    range.setEnd(last.node, last.at + 1);
    const box = range.getBoundingClientRect();
    return found < 0 ? new DOMRect(box.right, box.y, box.height, box.height) : box;
  });
}

/** @param {Element[]} elements @param {Element[]} [numbers] @param {DOMRect} [box] @returns {Mark} */
function markOf(elements, numbers = [], box = around(elements)) {
  const matrix = (/** @type {Element} */ element) => (element instanceof SVGGraphicsElement ? element.getScreenCTM() : null);
  return { parts: elements.map((element) => ({ element, matrix: matrix(element) })), box, numbers };
}

/** A bar of no length is drawn nowhere, so its label says where it is. @param {Element} point */
function barMark(point) {
  const [bars, labels] = ["path", "text"].map((name) => [...point.querySelectorAll(name)]);
  const [bar, label] = [around(bars), around(labels)];
  return markOf(bars, labels, bar.height ? bar : new DOMRect(label.x, label.y, 0, label.height));
}

/** @param {Element[]} elements */
function around(elements) {
  const boxes = elements.map((element) => element.getBoundingClientRect());
  if (!boxes.length) return new DOMRect();
  const [left, top] = [Math.min(...boxes.map((box) => box.left)), Math.min(...boxes.map((box) => box.top))];
  const [right, bottom] = [Math.max(...boxes.map((box) => box.right)), Math.max(...boxes.map((box) => box.bottom))];
  return new DOMRect(left, top, right - left, bottom - top);
}

/** @param {DOMRect} box @param {(number | null)[][]} cells */
function gapsIn(box, cells) {
  return cells.flatMap((values, row) =>
    values.flatMap((value, column) => (value === null ? [share(box, row, cells.length, column, values.length)] : [])),
  );
}

/** One of a box's equal rows, or cells. @param {DOMRect} box @param {number} row @param {number} rows */
function share(box, row, rows, column = 0, columns = 1) {
  const [width, height] = [box.width / columns, box.height / rows];
  return new DOMRect(box.x + column * width, box.y + row * height, width, height);
}
