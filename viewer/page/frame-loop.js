// Fetches one frame at a time, and the next only once the last is drawn. So a slow link gets fewer
// frames, a hidden tab gets none, and none ever waits in a queue.

/** @import {Status} from "./frame.js" */
import { clamp } from "./camera.js";
import { write } from "./dom.js";
import { Refusal, ask, changes } from "./api.js";
import { flatOut } from "./playback.js";

// In milliseconds.
const shortestInterval = 15;
const flatOutInterval = 28;
const allCoresInterval = 50;
const idleInterval = 200;
const detailsInterval = 250;
const warningDelay = 2500;
const retryInterval = 1000;

/** @param {number} milliseconds */
const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** @param {unknown} failure */
function wordsFor(failure) {
  if (failure instanceof Refusal && failure.status === 403)
    return "Another viewer has this port now. Open the address that it printed.";
  if (failure instanceof Refusal && failure.status !== 503)
    return `Loam sends no picture: ${failure.message}.`;
  return "Loam has stopped, or the link to it is down. This is its last picture. Trying again…";
}

/** @param {boolean} isConnected */
function enableControls(isConnected) {
  for (const group of document.querySelectorAll(".needs-server"))
    group.toggleAttribute("disabled", !isConnected);
}

export class FrameLoop {
  /** @type {Status | undefined} */
  #last;
  #lastRequest = "";
  #detailsAt = 0;
  #cores = 0;
  #hasChanged = false;
  #wake = () => {};
  #request;
  #show;
  #showOutage;

  /**
   * @param {() => object} request What the page wants to see.
   * @param {(frame: ArrayBuffer) => Status} show
   * @param {() => void} showOutage Takes away what holds only while frames come.
   */
  constructor(request, show, showOutage) {
    this.#request = request;
    this.#show = show;
    this.#showOutage = showOutage;
    changes.addEventListener("change", () => {
      this.#hasChanged = true;
      this.#wake();
    });
  }

  async run() {
    for (;;) {
      const start = performance.now();
      const bytes = await this.#fetchFrame();
      enableControls(bytes !== null);
      if (bytes?.byteLength) await this.#draw(bytes);
      await (bytes ? this.#restAfter(start) : sleep(retryInterval));
      if (document.hidden) await new Promise(requestAnimationFrame);
    }
  }

  async #fetchFrame() {
    const request = this.#request();
    const wantsTheSame = this.#lastRequest === (this.#lastRequest = JSON.stringify(request));
    const details = performance.now() - this.#detailsAt > detailsInterval;
    const { frame, run, revision } = this.#last ?? {};
    const warning = setTimeout(() => this.#warn("Waiting for Loam…"), warningDelay);
    this.#hasChanged = false;
    try {
      const revisionSeen = wantsTheSame ? revision : undefined;
      const body = { ...request, frame, run, details, revision: revisionSeen };
      const bytes = await ask("frame", body, (it) => it.arrayBuffer());
      write("trouble", "");
      return bytes;
    } catch (failure) {
      this.#warn(wordsFor(failure));
      return null;
    } finally {
      clearTimeout(warning);
    }
  }

  /** @param {string} words */
  #warn(words) {
    this.#lastRequest = ""; // So that a whole frame follows, even of a world that has not changed.
    write("trouble", words);
    this.#showOutage();
  }

  /** @param {ArrayBuffer} bytes */
  async #draw(bytes) {
    await new Promise(requestAnimationFrame);
    const status = (this.#last = this.#show(bytes));
    if (status.details) this.#detailsAt = performance.now();
    if (status.world) this.#cores = status.world.cores;
    if (status.world) this.#hasChanged = true;
  }

  /** Flat out, the browser may share its cores with a world that wants them all. It then asks for fewer frames. */
  get #usualInterval() {
    if (!this.#last?.isPlaying) return idleInterval;
    const { pace, threads } = this.#last;
    if (pace !== flatOut) return clamp(500 / pace, shortestInterval, idleInterval);
    return threads < this.#cores ? flatOutInterval : allCoresInterval;
  }

  /** @param {number} start Of the last request. The user cuts a long rest short. */
  async #restAfter(start) {
    const usual = this.#usualInterval;
    const least = Math.min(usual, this.#last?.isPlaying ? flatOutInterval : shortestInterval);
    /** @param {number} interval */
    const left = (interval) => start + interval - performance.now();
    if (left(least) > 0) await sleep(left(least));
    if (this.#hasChanged || left(usual) <= 0) return;
    await Promise.race([
      sleep(left(usual)),
      new Promise((resolve) => (this.#wake = () => resolve(undefined))),
    ]);
  }
}
