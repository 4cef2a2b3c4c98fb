// One use of a tool, from its press to its release.

/** @import {Camera} from "./camera.js" */
/** @import {Point} from "./frame.js" */
/** @import {Toolbox} from "./toolbox.js" */
import { between, distance } from "./camera.js";

const gapBetweenDrops = 14; // In pixels, beyond the brush's radius.
const pourInterval = { matter: 50, drops: 300 }; // In milliseconds.

export class Stroke {
  /** Where and when the tool was last used. */
  #place;
  #time = 0;
  #toolbox;
  #camera;

  /**
   * @param {Toolbox} toolbox
   * @param {Camera} camera
   * @param {Point} pixel
   */
  constructor(toolbox, camera, pixel) {
    this.#toolbox = toolbox;
    this.#camera = camera;
    this.#place = camera.placeOf(pixel);
    this.#use(this.#place);
  }

  /**
   * Draws a line there, or drops things evenly along it.
   * @param {Point} pixel
   * @param {number} shortest The pixels that a line must have.
   */
  moveTo(pixel, shortest = 0.5) {
    const place = this.#camera.placeOf(pixel);
    const pixelsLeft = () => distance(this.#place, place) * this.#camera.scale;
    if (this.#toolbox.strokes) {
      if (pixelsLeft() >= shortest) this.#use(place);
    } else {
      const step = this.#toolbox.radius + gapBetweenDrops;
      while (pixelsLeft() >= step) this.#use(between(this.#place, place, step / pixelsLeft()));
    }
  }

  /** @param {Point} pixel Where the brush is held. It is used again, if it has rested for long enough. */
  pourAt(pixel) {
    const interval = this.#toolbox.strokes ? pourInterval.matter : pourInterval.drops;
    if (performance.now() - this.#time > interval) this.#use(this.#camera.placeOf(pixel));
  }

  /** @param {Point} place */
  #use(place) {
    this.#toolbox.use(this.#place, place);
    this.#place = place;
    this.#time = performance.now();
  }
}
