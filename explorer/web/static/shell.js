// Shows the regions that the server drew, and sends it the visitor's actions, one at a time.

const PLAY_PAUSE = 1300; // milliseconds on each token
const POLL_PAUSE = 600;
const RESEND_PAUSE = 4000; // an action is lost if the connection drops, and repeating it is harmless
const shells = new WeakMap();

class Shell {
  queue = [];
  awaited = null;
  drawn = {};

  constructor(parent) {
    this.root = parent.appendChild(Object.assign(document.createElement("div"), { className: "shell" }));
    this.chart = new ChartArea(this.root);
    this.stop = new AbortController();
    this.signal = this.stop.signal;
    listen(this);
    addEventListener("resize", () => this.checkDisplay(), { signal: this.signal });
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.applyFlags(), { signal: this.signal });
  }

  show(data, setTriggerValue) {
    Object.assign(this, { data, setTriggerValue });
    this.applyFlags();
    const heading = this.drawn.heading;
    const focused = document.activeElement?.dataset?.id;
    for (const [name, html] of Object.entries(data.regions)) this.redraw(name, html);
    if (focused && document.activeElement === document.body) this.find(focused)?.focus({ preventScroll: true });

    if (data.display.narrow && this.awaited?.go && this.drawn.heading !== heading) this.root.querySelector(".output").scrollIntoView();
    const worked = this.root.querySelector(".worked");
    if (worked && !this.hadArithmetic) worked.scrollIntoView({ block: "nearest", behavior: "smooth" });
    this.hadArithmetic = Boolean(worked);
    document.documentElement.classList.toggle("has-controls", Boolean(this.root.querySelector(".worked, .control")));
    this.chart.show(data.figure, this.root.querySelector(".summary").textContent);

    if (this.awaited && data.answered === this.awaited.id) {
      this.awaited = null;
      if (data.file) downloadFromServer(data.file);
    }
    clearTimeout(this.poll);
    if (data.flags.polling) this.poll = setTimeout(() => this.send(() => ({})), POLL_PAUSE);
    this.checkDisplay();
    this.pump();
  }

  redraw(name, html) {
    if (this.drawn[name] === html) return;
    this.drawn[name] = html;
    let region = this.root.querySelector(`:scope > .${name}`);
    if (!region) {
      region = this.root.appendChild(Object.assign(document.createElement("div"), { className: name }));
      if (name === "summary") region.ariaLive = "polite";
    }
    region.innerHTML = html;
    requestAnimationFrame(() => this.revealChoices(region)); // measuring waits until every region is in place
  }

  revealChoices(region) {
    for (const chosen of region.querySelectorAll(":is(.segments, .tabs, .list) > [aria-current]")) {
      const row = chosen.closest(".experiments") ?? chosen.parentElement;
      row.scrollLeft = chosen.offsetLeft - (row.clientWidth - chosen.clientWidth) / 2;
    }
    const marked = region.querySelector(".scrolls .in-view");
    if (marked) region.scrollTop = marked.getBoundingClientRect().top - region.firstElementChild.getBoundingClientRect().top - region.clientHeight / 3;
  }

  applyFlags() {
    const { lang, theme, present, chartHeight } = this.data.flags;
    const html = document.documentElement;
    const scheme = theme || (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
    if (html.lang !== lang) html.lang = lang; // setting it restyles the whole page
    if (html.dataset.theme !== scheme) html.dataset.theme = scheme;
    html.classList.toggle("presenting", present);
    html.classList.toggle("has-chart", chartHeight > 0);
    if (this.data.display.narrow) html.style.setProperty("--chart-height", `${chartHeight}px`);
  }

  // Charts are laid out on the server, so it must know a phone from a projector.
  display() {
    const narrow = innerWidth < 900;
    const room = Math.min(innerWidth / 1280, innerHeight / 720) * (this.data.flags.present ? 1.2 : 1);
    return { narrow, scale: narrow ? 1 : Math.min(3, Math.max(0.75, Math.round(room * 8) / 8)) };
  }

  checkDisplay() {
    const [now, known] = [this.display(), this.data.display];
    if ((now.narrow !== known.narrow || now.scale !== known.scale) && !this.awaited && !this.queue.length) this.send(() => ({}));
  }

  find(id) {
    return this.root.querySelector(`[data-id="${CSS.escape(id)}"]`);
  }

  go(change) {
    this.pause();
    if (change) this.send(() => ({ go: change }));
  }

  // Looked up when its turn comes, so that five quick presses move five screens.
  step(direction) {
    this.pause();
    if (this.queue.length < 30) this.send(() => this.find(direction)?.dataset.go && { go: this.find(direction).dataset.go });
  }

  send(makeAction) {
    this.queue.push(makeAction);
    this.pump();
  }

  pump() {
    while (!this.awaited && this.queue.length) {
      const action = this.queue.shift()();
      if (!action) continue;
      this.awaited = { ...action, ...this.display(), hasPlotly: Boolean(window.Plotly?.react), id: Math.random().toString(36), query: this.data.query };
      this.transmit();
      this.chart.takeOver();
    }
    this.root.ariaBusy = String(Boolean(this.awaited));
  }

  transmit() {
    clearTimeout(this.resend);
    if (!this.awaited || this.signal.aborted) return;
    this.setTriggerValue("action", this.awaited);
    this.resend = setTimeout(() => this.transmit(), RESEND_PAUSE);
  }

  togglePlay() {
    if (this.player) return this.pause();
    this.go(this.find("play").dataset.start);
    this.root.classList.add("playing");
    this.player = setInterval(() => {
      if (this.awaited) return;
      const onward = this.find("play")?.dataset.onward;
      if (onward) this.send(() => ({ go: onward }));
      else this.pause();
    }, PLAY_PAUSE);
  }

  pause() {
    this.player = clearInterval(this.player);
    this.root.classList.remove("playing");
  }
}

export default function (component) {
  const parent = component.parentElement;
  if (!shells.has(parent)) shells.set(parent, new Shell(parent));
  const shell = shells.get(parent);
  shell.show(JSON.parse(new TextDecoder().decode(component.data)), component.setTriggerValue);
  return () => {
    shell.pause();
    shell.stop.abort();
    shell.root.remove();
    shells.delete(parent);
  };
}
