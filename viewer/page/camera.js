/** @import {Point, World} from "./frame.js" */
import { hasCells } from "./frame.js";

/**
 * @param {number} value
 * @param {number} low
 * @param {number} high
 */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** @type {(a: Point, b: Point) => number} */
export const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
/** @type {(a: Point, b: Point, share: number) => Point} */
export const between = (a, b, share) => [a[0] + share * (b[0] - a[0]), a[1] + share * (b[1] - a[1])];

/** Which part of the world falls on which CSS pixels. The world's y points up, and the screen's down. */
export class Camera {
  /** @type {Point} */
  center = [0, 0];
  /** Pixels to a world unit. */
  scale = 1;
  width = 1;
  height = 1;
  #world = { width: 1, height: 1, words: "", seed: -1 };
  #smallestThing = 1;
  #showsAll = true;
  #onMove;

  /** @param {() => void} onMove */
  constructor(onMove) {
    this.#onMove = onMove;
  }

  /** @param {World} world It keeps its place only if the same world starts again. */
  enter(world) {
    const sizes = world.life?.species.map((it) => it.radius) ?? [];
    if (hasCells(world)) sizes.push(1);
    this.#smallestThing = Math.max(Math.min(...sizes), 1e-9 * Math.max(world.width, world.height));
    const isTheSame = world.words === this.#world.words && world.seed === this.#world.seed;
    this.#world = world;
    if (!isTheSame) this.showAll();
  }

  /**
   * @param {number} width
   * @param {number} height
   */
  resize(width, height) {
    this.width = Math.max(width, 1);
    this.height = Math.max(height, 1);
    if (this.#showsAll) this.showAll();
    else this.#onMove();
  }

  get #scaleOfAll() {
    return Math.min(this.width / this.#world.width, this.height / this.#world.height);
  }

  showAll() {
    this.moveTo([this.#world.width / 2, this.#world.height / 2], this.#scaleOfAll);
    this.#showsAll = true;
  }

  /** @param {number} scale */
  #allowed(scale) {
    return clamp(scale, this.#scaleOfAll / 2, Math.max(64 / this.#smallestThing, 4 * this.#scaleOfAll));
  }

  /** @param {Point} center */
  moveTo([x, y], scale = this.scale) {
    this.center = [clamp(x, 0, this.#world.width), clamp(y, 0, this.#world.height)];
    this.scale = this.#allowed(scale);
    this.#showsAll = false;
    this.#onMove();
  }

  /** @param {Point} pixels By which the picture moves. */
  pan([dx, dy]) {
    this.moveTo([this.center[0] - dx / this.scale, this.center[1] + dy / this.scale]);
  }

  /**
   * @param {number} factor
   * @param {Point} pixel It stays where it is.
   */
  zoom(factor, pixel = this.middle) {
    const [x, y] = this.placeOf(pixel);
    const scale = this.#allowed(this.scale * factor);
    const share = this.scale / scale;
    this.moveTo([x + (this.center[0] - x) * share, y + (this.center[1] - y) * share], scale);
  }

  /**
   * Pans no more than it takes to have a thing near the middle, or as near as it was if that was in view. So
   * the view does not jump when a thing is chosen.
   * @param {Point} place
   * @param {Point} before
   */
  keepInView(place, before) {
    if (this.scale <= this.#scaleOfAll) return;
    const slack = (0.15 * Math.min(this.width, this.height)) / this.scale;
    const [x, y] = [this.width, this.height].map((side, axis) => {
      const offset = Math.abs(before[axis] - this.center[axis]);
      const most = offset * this.scale <= side / 2 ? Math.max(offset, slack) : slack;
      return clamp(this.center[axis], place[axis] - most, place[axis] + most);
    });
    if (x !== this.center[0] || y !== this.center[1]) this.moveTo([x, y]);
  }

  /** @returns {Point} */
  get middle() {
    return [this.width / 2, this.height / 2];
  }

  /**
   * @param {Point} pixel
   * @returns {Point}
   */
  placeOf([column, row]) {
    const [x, y] = this.center;
    return [x + (column - this.width / 2) / this.scale, y - (row - this.height / 2) / this.scale];
  }

  /**
   * @param {Point} place
   * @returns {Point}
   */
  pixelOf([x, y]) {
    const [left, up] = this.center;
    return [this.width / 2 + (x - left) * this.scale, this.height / 2 - (y - up) * this.scale];
  }

  /** As a frame is asked for. Squares may be a little finer than pixels, and are then smoothed. */
  get window() {
    return {
      corner: this.placeOf([0, this.height]),
      width: this.width / this.scale,
      height: this.height / this.scale,
      pixel: 0.7 / (this.scale * devicePixelRatio),
    };
  }
}
