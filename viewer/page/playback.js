// Play, pause, step, pace and threads, and why a world cannot go on. They belong to the server, so every tab shows the same.

/** @import {Status, World} from "./frame.js" */
import { byId, counted, whole, write, writeMessage } from "./dom.js";
import { command } from "./api.js";

/** @typedef {Pick<Status, "isPlaying" | "pace" | "threads">} Controls */

export const flatOut = 0;
const paces = [1, 2, 5, 10, 20, 30, 60, 120, 250, 500, 1000, 2000, flatOut];

/** @param {number} pace */
const wordsForPace = (pace) => (pace === flatOut ? "flat out" : `${counted(pace, "tick")}/s`);

export class Playback {
  #slider = byId("pace", HTMLInputElement);
  #threads = byId("threads", HTMLSelectElement);
  /** The newest word of the server. A frame may arrive after a later answer. */
  #known = { revision: 0, isPlaying: false, pace: 60, threads: 1 };
  /** @type {Partial<Controls>} What is on its way there. */
  #wishes = {};
  #requests = 0;

  constructor() {
    this.#slider.max = String(paces.length - 1);
    this.#slider.oninput = () => void this.#request({ pace: paces[this.#slider.valueAsNumber] });
    this.#threads.onchange = () => void this.#request({ threads: Number(this.#threads.value) });
    byId("play").onclick = () => this.toggle();
    byId("step").onclick = () => this.step();
  }

  toggle() {
    void this.#request({ isPlaying: !(this.#wishes.isPlaying ?? this.#known.isPlaying) });
  }

  step() {
    void command("step", {});
  }

  /** @param {Status} status */
  show(status) {
    write("tick", whole(status.tick));
    byId("failure").hidden = !status.failure;
    writeMessage("failure-message", status.failure ?? "");
    for (const id of ["play", "step", "threads", "save-checkpoint"])
      byId(id).toggleAttribute("disabled", Boolean(status.failure));
    if (status.world) this.#offerThreads(status.world);
    this.#learn(status);
  }

  /** @param {World} world */
  #offerThreads({ cores, mostThreads }) {
    const counts = Array.from({ length: mostThreads }, (_, i) => i + 1);
    this.#threads.replaceChildren(
      ...counts.map((it) => new Option(it === cores ? `${it} (all cores)` : `${it}`, `${it}`)),
    );
  }

  /** @param {Partial<Controls>} wish */
  async #request(wish) {
    Object.assign(this.#wishes, wish);
    this.#requests++;
    this.#setControls();
    const answer = await command("control", wish);
    if (--this.#requests === 0) this.#wishes = {};
    this.#learn(answer ? JSON.parse(answer) : this.#known);
  }

  /** @param {Controls & {revision: number}} word */
  #learn(word) {
    if (word.revision >= this.#known.revision) this.#known = word;
    this.#setControls();
  }

  /** The button tells what is so. The others stay where the user has put them, and all look busy meanwhile. */
  #setControls() {
    const { isPlaying } = this.#known;
    const { pace, threads } = { ...this.#known, ...this.#wishes };
    for (const [id, key] of Object.entries({ play: "isPlaying", "pace-label": "pace", threads: "threads" }))
      byId(id).classList.toggle("is-awaited", key in this.#wishes);
    byId("play").classList.toggle("is-playing", isPlaying);
    write("play-label", isPlaying ? "Pause" : "Play");
    if (this.#threads.value !== String(threads)) this.#threads.value = String(threads);
    if (this.#slider.ariaValueText === wordsForPace(pace)) return;
    this.#slider.valueAsNumber = paces.findIndex((it) => it === flatOut || (pace !== flatOut && it >= pace));
    this.#slider.ariaValueText = wordsForPace(pace);
    write("pace-label", wordsForPace(pace));
  }
}
