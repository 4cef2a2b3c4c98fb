// Play, pause, step and pace. They belong to the server, so every tab shows the same.

/** @import {Status} from "./frame.js" */
import { byId, whole, write } from "./dom.js";
import { command } from "./api.js";

export const flatOut = 0;
const paces = [1, 2, 5, 10, 20, 30, 60, 120, 250, 500, 1000, 2000, flatOut];

/** @param {number} pace */
const wordsForPace = (pace) =>
  pace === flatOut ? "flat out" : `${whole(pace)} tick${pace === 1 ? "" : "s"}/s`;

export class Playback {
  #slider = byId("pace", HTMLInputElement);
  #isPlaying = false;
  /** While a request is on its way, the status is older than the controls. */
  #requests = 0;

  constructor() {
    this.#slider.max = String(paces.length - 1);
    this.#slider.oninput = () => void this.#request({ pace: paces[this.#slider.valueAsNumber] });
    byId("play").onclick = () => this.toggle();
    byId("step").onclick = () => this.step();
  }

  toggle() {
    void this.#request({ isPlaying: !this.#isPlaying });
  }

  step() {
    void command("step", {});
  }

  /** @param {Status} status */
  show(status) {
    write("tick", whole(status.tick));
    if (this.#requests === 0) this.#set(status);
  }

  /** @param {{isPlaying?: boolean, pace?: number}} request */
  async #request(request) {
    this.#set(request);
    this.#requests++;
    await command("control", request);
    this.#requests--;
  }

  /** @param {{isPlaying?: boolean, pace?: number}} state */
  #set({ isPlaying = this.#isPlaying, pace }) {
    this.#isPlaying = isPlaying;
    byId("play").classList.toggle("is-playing", isPlaying);
    write("play-label", isPlaying ? "Pause" : "Play");
    if (pace === undefined || this.#slider.ariaValueText === wordsForPace(pace)) return;
    this.#slider.valueAsNumber = paces.findIndex((it) => it === flatOut || (pace !== flatOut && it >= pace));
    this.#slider.ariaValueText = wordsForPace(pace);
    write("pace-label", wordsForPace(pace));
  }
}
