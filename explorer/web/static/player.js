// Play: one token after another, until the output is complete or the visitor does anything else.

const PAUSE = 1300; // milliseconds on each token

export class Player {
  timer = 0;

  /** @param {import("./shell.js").Shell} shell */
  constructor(shell) {
    this.shell = shell;
  }

  toggle() {
    if (this.timer) return this.pause();
    this.shell.go(this.shell.regions.control("play")?.dataset.start);
    this.shell.root.classList.add("playing");
    this.timer = setInterval(() => this.advance(), PAUSE);
  }

  advance() {
    if (this.shell.busy) return;
    const change = this.shell.regions.control("play")?.dataset.onward;
    if (change) this.shell.send(() => ({ change }));
    else this.pause();
  }

  pause() {
    clearInterval(this.timer);
    this.timer = 0;
    this.shell.root.classList.remove("playing");
  }
}
