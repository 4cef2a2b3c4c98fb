// Fetches one frame at a time, and the next only once the last is on the screen. So a slow link gets fewer
// frames, a hidden tab gets none, and none ever waits in a queue.

/** @import {Status} from "./frame.js" */
import { clamp } from "./camera.js";
import { write } from "./dom.js";
import { Refusal, ask, changes } from "./api.js";
import { flatOut } from "./playback.js";

// In milliseconds.
const shortestInterval = 15;
const flatOutInterval = 28;
const idleInterval = 200;
const longestInterval = 400;
const detailsInterval = 250;
const warningDelay = 2000;
const retryInterval = 1000;

const shareOfDrawing = 0.06;

/** @param {number} milliseconds */
const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

// A message arrives once the browser has done what it was doing, and sooner than a timer.
const afterPainting = () =>
  new Promise((resolve) => {
    const channel = new MessageChannel();
    channel.port1.onmessage = resolve;
    channel.port2.postMessage(null);
  });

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
  #drawingTime = 0;
  #hasChanged = false;
  #wake = () => {};
  #request;
  #show;

  /**
   * @param {() => object} request What the page wants to see.
   * @param {(frame: ArrayBuffer) => Status} show
   */
  constructor(request, show) {
    this.#request = request;
    this.#show = show;
    changes.addEventListener("change", () => {
      this.#hasChanged = true;
      this.#wake();
    });
    changes.addEventListener("failure", () => (this.#lastRequest = ""));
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
    const warning = setTimeout(() => write("trouble", "Waiting for Loam…"), warningDelay);
    this.#hasChanged = false;
    try {
      const revisionSeen = wantsTheSame ? revision : undefined;
      const response = await ask("frame", { ...request, frame, run, details, revision: revisionSeen });
      const bytes = await response.arrayBuffer();
      write("trouble", "");
      return bytes;
    } catch (failure) {
      this.#lastRequest = "";
      write("trouble", wordsFor(failure));
      return null;
    } finally {
      clearTimeout(warning);
    }
  }

  /** @param {ArrayBuffer} bytes */
  async #draw(bytes) {
    /** @type {number} */
    const start = await new Promise((resolve) => requestAnimationFrame(() => resolve(performance.now())));
    const status = (this.#last = this.#show(bytes));
    if (status.details) this.#detailsAt = start;
    if (status.world) this.#cores = status.world.cores;
    if (status.world) this.#hasChanged = true;
    await afterPainting();
    this.#drawingTime += (performance.now() - start - this.#drawingTime) / 8;
  }

  /** Flat out, the browser may share its cores with a world that wants them all. It then keeps to a share of one. */
  get #usualInterval() {
    if (!this.#last?.isPlaying) return idleInterval;
    const { pace, threads } = this.#last;
    if (pace !== flatOut) return clamp(500 / pace, shortestInterval, idleInterval);
    return clamp(
      threads < this.#cores ? 0 : this.#drawingTime / shareOfDrawing,
      flatOutInterval,
      longestInterval,
    );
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
