// What the mouse, fingers and keys do to the world. The keys work at a cross in the middle of the view.

/** @import {Status, Point} from "./frame.js" */
/** @import {OrganismCard} from "./organism-card.js" */
/** @import {Renderer} from "./renderer.js" */
/** @import {Toolbox} from "./toolbox.js" */
import { clamp } from "./camera.js";
import { byId, whole, write } from "./dom.js";
import { noteChange } from "./api.js";

const clickSlack = 5; // In pixels, like the next.
const clickReach = 14;
const pourMilliseconds = 50;
const zoomStep = Math.SQRT2;

/** @type {Record<string, Point | undefined>} */
const arrows = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

/** @type {(a: Point, b: Point) => number} */
const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
/** @type {(a: Point, b: Point) => Point} */
const between = (a, b) => [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2];

export class Input {
  /** @type {Point | undefined} The pixel that is pointed at. */
  #aim;
  /** @type {Map<number, Point>} */
  #pressed = new Map();
  /** @type {Point | undefined} Where a press began, for as long as it may be a click. */
  #click;
  /** @type {{place: Point, time: number} | undefined} The tool's last use, while it is held down. */
  #stroke;
  #isPlaying = false;
  #renderer;
  #toolbox;
  #card;

  /**
   * @param {Renderer} renderer
   * @param {Toolbox} toolbox
   * @param {OrganismCard} card
   */
  constructor(renderer, toolbox, card) {
    this.#renderer = renderer;
    this.#toolbox = toolbox;
    this.#card = card;
    const { canvas, camera } = renderer;
    canvas.onpointerdown = (event) => this.#press(event);
    canvas.onpointermove = (event) => this.#move(event);
    canvas.onpointerup = canvas.onpointercancel = (event) => this.#release(event);
    canvas.onpointerleave = (event) => {
      if (event.pointerType !== "touch") this.#aimAt(undefined);
    };
    canvas.oncontextmenu = (event) => event.preventDefault();
    canvas.addEventListener("wheel", (event) => this.#turnWheel(event), { passive: false });
    canvas.onkeydown = (event) => this.#pressKey(event);
    canvas.onkeyup = (event) => {
      if (event.key === "Enter") this.#stroke = undefined;
    };
    canvas.onfocus = () => {
      if (canvas.matches(":focus-visible")) this.#aimByKeys();
    };
    canvas.onblur = () => {
      this.#stroke = undefined;
      this.#aimAt(undefined);
    };
    byId("zoom-in").onclick = () => camera.zoom(zoomStep);
    byId("zoom-out").onclick = () => camera.zoom(1 / zoomStep);
    byId("zoom-fit").onclick = () => camera.showAll();
  }

  /** The place in the world that is pointed at. */
  get hover() {
    return this.#aim && this.#renderer.camera.placeOf(this.#aim);
  }

  /** @returns {Record<string, (() => void) | undefined>} The keys that work all over the page. */
  get shortcuts() {
    const { camera } = this.#renderer;
    /** @param {number} direction */
    const resize = (direction) => {
      this.#toolbox.resize(direction);
      this.#aimAt(this.#aim);
    };
    return {
      "+": () => camera.zoom(zoomStep),
      "=": () => camera.zoom(zoomStep),
      "-": () => camera.zoom(1 / zoomStep),
      0: () => camera.showAll(),
      "[": () => resize(-1),
      "]": () => resize(1),
      f: () => void this.#card.followNearest(this.#aim ?? camera.middle, camera.width + camera.height),
    };
  }

  /** @param {Status} status */
  show({ cell, isPlaying, world }) {
    this.#isPlaying = isPlaying;
    if (world) this.#stroke = undefined;
    byId("place").hidden = !cell || !this.#aim;
    if (cell) write("place", `${cell.material} at x ${whole(cell.at[0])}, y ${whole(cell.at[1])}`);
    this.#continueStroke();
  }

  /** @param {Point | undefined} pixel */
  #aimAt(pixel) {
    this.#aim = pixel;
    if (!pixel) byId("place").hidden = true;
    const ring = byId("brush-ring");
    const { radius, looks } = this.#toolbox;
    ring.hidden = !pixel || looks;
    if (pixel) {
      ring.style.width = ring.style.height = `${2 * radius}px`;
      ring.style.translate = `${pixel[0] - radius}px ${pixel[1] - radius}px`;
    }
    noteChange();
  }

  #aimByKeys() {
    this.#renderer.canvas.classList.add("by-keys");
    this.#aimAt(this.#renderer.camera.middle);
  }

  /** @param {Point} pixel */
  #beginStroke(pixel) {
    const place = this.#renderer.camera.placeOf(pixel);
    this.#toolbox.use(place, place);
    this.#stroke = { place, time: performance.now() };
  }

  /** A brush that is held still pours, while the world plays. Drops keep their distance. */
  #continueStroke() {
    const place = this.hover;
    if (!this.#stroke || !place) return;
    const { strokes, radius } = this.#toolbox;
    const moved = distance(this.#stroke.place, place) * this.#renderer.camera.scale;
    const pours =
      this.#isPlaying && performance.now() - this.#stroke.time > (strokes ? 1 : 6) * pourMilliseconds;
    if (!pours && moved < (strokes ? 0.5 : radius + clickReach)) return;
    this.#toolbox.use(this.#stroke.place, place);
    this.#stroke = { place, time: performance.now() };
  }

  /** @param {PointerEvent} event */
  #press(event) {
    this.#renderer.canvas.setPointerCapture(event.pointerId);
    this.#pressed.set(event.pointerId, [event.offsetX, event.offsetY]);
    this.#aimAt([event.offsetX, event.offsetY]);
    this.#click = this.#stroke = undefined;
    if (event.button !== 0 || this.#pressed.size > 1) return;
    // A finger may be the first of a pinch, so it paints only once it moves or lifts.
    if (this.#toolbox.looks || event.pointerType === "touch") this.#click = this.#aim;
    else this.#beginStroke([event.offsetX, event.offsetY]);
  }

  /** @param {PointerEvent} event */
  #move(event) {
    /** @type {Point} */
    const pixel = [event.offsetX, event.offsetY];
    const before = this.#pressed.get(event.pointerId);
    this.#renderer.canvas.classList.remove("by-keys");
    this.#aimAt(pixel);
    if (!before || (this.#click && distance(this.#click, pixel) < clickSlack)) return;
    if (this.#click && !this.#toolbox.looks) this.#beginStroke(this.#click);
    this.#click = undefined;
    this.#pressed.set(event.pointerId, pixel);
    if (this.#stroke) return this.#continueStroke();

    const other = [...this.#pressed].find(([id]) => id !== event.pointerId)?.[1];
    const share = other ? 0.5 : 1;
    this.#pan([share * (pixel[0] - before[0]), share * (pixel[1] - before[1])]);
    if (other)
      this.#renderer.camera.zoom(
        (distance(pixel, other) + 1) / (distance(before, other) + 1),
        between(pixel, other),
      );
  }

  /** @param {PointerEvent} event */
  #release(event) {
    if (this.#click && event.type === "pointerup") {
      if (this.#toolbox.looks) void this.#card.followNearest(this.#click, clickReach);
      else this.#beginStroke(this.#click);
    }
    this.#pressed.delete(event.pointerId);
    this.#click = this.#stroke = undefined;
  }

  /** @param {Point} pixels */
  #pan(pixels) {
    this.#card.stopKeepingInView();
    this.#renderer.camera.pan(pixels);
  }

  /** @param {WheelEvent} event */
  #turnWheel(event) {
    event.preventDefault();
    const isPinch = event.ctrlKey;
    const pixels =
      event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 40) * (isPinch ? 4 : 1);
    this.#renderer.camera.zoom(2 ** -clamp(pixels / 300, -1, 1), [event.offsetX, event.offsetY]);
  }

  /** @param {KeyboardEvent} event */
  #pressKey(event) {
    const arrow = arrows[event.key];
    if ((!arrow && event.key !== "Enter") || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    this.#aimByKeys();
    if (arrow) {
      const pixels = event.shiftKey ? 2 : 24;
      this.#pan([arrow[0] * pixels, arrow[1] * pixels]);
      this.#continueStroke();
    } else if (this.#toolbox.looks) {
      void this.#card.followNearest(this.#renderer.camera.middle, clickReach);
    } else if (!event.repeat) {
      this.#beginStroke(this.#renderer.camera.middle);
    }
  }
}
