// Play: one token after another, until the output is complete or the visitor does anything else.

import { runFlow, stopFlow } from "../pictures/flow.js";

const PAUSE = 1300; // milliseconds on each token, where nothing moves

export class Player {
  playing = false;
  timer = 0;

  /** @param {import("./shell.js").Shell} shell */
  constructor(shell) {
    this.shell = shell;
  }

  toggle() {
    if (this.playing) return this.pause();
    this.shell.go(this.shell.regions.control("play")?.dataset.start);
    this.setPlaying(true);
  }

  /** Each screen gets its full time, however long it took to come. */
  shown() {
    if (!this.playing) return;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.advance(), runFlow(this.shell.root) || PAUSE);
  }

  advance() {
    if (this.shell.busy) return; // the screen on its way sets the timer again
    const change = this.shell.regions.control("play")?.dataset.onward;
    if (change) this.shell.send(() => ({ change }));
    else this.pause();
  }

  pause() {
    clearTimeout(this.timer);
    stopFlow();
    this.setPlaying(false);
  }

  /** @param {boolean} playing */
  setPlaying(playing) {
    this.playing = playing;
    this.shell.root.classList.toggle("playing", playing);
  }
}
