// Turns clicks, keys and typing into actions. The scripts in this folder are joined into one module.

const STEP_KEYS = { PageDown: "next", ArrowRight: "next", ArrowDown: "next", PageUp: "back", ArrowLeft: "back", ArrowUp: "back" };
const IME_KEY_CODE = 229; // Safari ends composition before the Enter that confirms it

function listen(shell) {
  const on = (type, handler) => document.addEventListener(type, (event) => handler(shell, event), { capture: true, signal: shell.signal });
  on("click", clicked);
  on("keydown", keyPressed);
  on("submit", submitted);
  on("change", changed);
  on("pointerdown", watchChart);
}

function clicked(shell, event) {
  const within = (selector) => event.target.closest?.(selector);
  for (const open of shell.root.querySelectorAll("details[open]")) {
    if (!open.contains(event.target) || within("[data-save]")) open.open = false;
  }
  // On a phone the map is a thumbnail, which the first tap enlarges.
  const enlarging = shell.data.display.narrow && within(".map nav") && !shell.root.classList.contains("map-open");
  shell.root.classList.toggle("map-open", Boolean(enlarging));
  if (enlarging) return;

  const save = within("[data-save]")?.dataset.save;
  if (within("[data-id=play]")) shell.togglePlay();
  else if (within("[data-id=next], [data-id=back]")) shell.step(within("[data-id]").dataset.id);
  else if (within("[data-go]")) shell.go(within("[data-go]").dataset.go);
  else if (within("[data-theme]:not(html)")) shell.go(`theme=${document.documentElement.dataset.theme === "dark" ? "light" : "dark"}`);
  else if (within("[data-download]")) shell.send(() => ({ download: true }));
  else if (save === "png" || save === "svg") savePicture(shell, save);
  else if (save) shell.send(() => ({ save }));
}

function keyPressed(shell, event) {
  const target = event.target;
  if (event.isComposing || event.keyCode === IME_KEY_CODE) {
    if (event.key === "Enter") event.preventDefault();
    return;
  }
  if (event.key === "Escape") {
    shell.root.querySelector("details[open]")?.removeAttribute("open");
    if (shell.data.flags.present) shell.go("present=");
    target.blur?.();
  }
  if (target.matches("input[type=text], textarea") || event.altKey || event.ctrlKey || event.metaKey) return;
  if (target.matches("g[data-go]") && (event.key === "Enter" || event.key === " ")) {
    event.preventDefault();
    shell.go(target.dataset.go);
  }
  const hasOwnArrows = target.matches("select, input") && event.key.startsWith("Arrow");
  if (event.key in STEP_KEYS && !hasOwnArrows) {
    event.preventDefault();
    shell.step(STEP_KEYS[event.key]);
  }
}

function submitted(shell, event) {
  event.preventDefault();
  shell.go(new URLSearchParams(new FormData(event.target)).toString());
  document.activeElement?.blur(); // so that the clicker works straight away
}

function changed(shell, { target }) {
  if (target.matches("input[type=range]")) shell.go(`${target.name}=${target.value}`);
  if (!target.matches("select")) return;
  shell.go(target.value);
  if (target.options[0].value === "") target.selectedIndex = 0; // a list of things to do, not a setting
}

// Each trace's `meta` says what a click on its points changes.
function watchChart(shell, event) {
  const chart = event.target.closest?.(".js-plotly-plot");
  if (!chart) return;
  chart.removeAllListeners("plotly_click");
  chart.on("plotly_click", ({ points: [point] }) => {
    const { all, points, cells, rows, columns } = point.data.meta ?? {};
    const [row, column] = [point.pointIndex].flat();
    shell.go([all, points?.[row], cells?.[row][column], rows?.[row], columns?.[column]].filter(Boolean).join("&"));
  });
}
