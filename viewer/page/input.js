// What the mouse, fingers and keys do to the world. The keys work at a cross in the middle of the view.

/** @import {Status, Point} from "./frame.js" */
/** @import {OrganismCard} from "./organism-card.js" */
/** @import {Renderer} from "./renderer.js" */
/** @import {Toolbox} from "./toolbox.js" */
import { between, clamp, distance } from "./camera.js";
import { byId, figure, whole, write } from "./dom.js";
import { isSecondClick } from "./double-click.js";
import { changes, noteChange } from "./api.js";
import { Stroke } from "./stroke.js";

// In pixels.
const clickSlack = 5;
const clickReach = 14;
const shortestChord = 2;

const holdMilliseconds = 250;
const zoomStep = Math.SQRT2;

/** @type {Record<string, Point | undefined>} */
const arrows = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

export class Input {
  /** @type {Point | undefined} The pixel that is pointed at. */
  #aim;
  /** @type {Map<number, Point>} */
  #pressed = new Map();
  /** @type {Point | undefined} Where a press began, for as long as it may be a click. */
  #click;
  /** @type {Stroke | undefined} */
  #stroke;
  #hasOutage = false;
  /** @type {Pick<Status, "cell" | "field">} */
  #told = {};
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
    changes.addEventListener("change", () => this.#nameCell());
    byId("zoom-in").onclick = () => this.#zoom(zoomStep);
    byId("zoom-out").onclick = () => this.#zoom(1 / zoomStep);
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
      "+": () => this.#zoom(zoomStep),
      "=": () => this.#zoom(zoomStep),
      "-": () => this.#zoom(1 / zoomStep),
      0: () => camera.showAll(),
      "[": () => resize(-1),
      "]": () => resize(1),
      f: () => void this.#card.followNearest(this.#aim ?? camera.middle, camera.width + camera.height),
    };
  }

  /** @param {Status} status */
  show({ isPlaying, world, cell, field }) {
    this.#told = { cell, field };
    this.#hasOutage = false;
    if (world) this.#stroke = undefined;
    if (!this.#stroke) this.#card.keepInView();
    if (this.#aim && isPlaying) this.#stroke?.pourAt(this.#aim);
    this.#nameCell();
  }

  showOutage() {
    this.#hasOutage = true;
    this.#nameCell();
  }

  #nameCell() {
    const { hover } = this;
    const { content, at } = hover && !this.#hasOutage ? this.#cellAt(hover) : {};
    byId("place").hidden = !content;
    if (content && at) write("place", `${content} at x ${whole(at[0])}, y ${whole(at[1])}`);
  }

  /**
   * Only the server knows a field's value, so with a field this is the last cell that it told of.
   * @param {Point} place
   * @returns {{content?: string, at?: Point}}
   */
  #cellAt([x, y]) {
    const { cell, field } = this.#told;
    /** @type {Point} */
    const at = [Math.floor(x), Math.floor(y)];
    if (!field) return { content: this.#renderer.materialAt(at), at };
    if (!cell?.fields) return {};
    const value = `${field.name} ${figure(cell.fields[field.name])}`;
    return { content: cell.material ? `${cell.material}, ${value}` : value, at: cell.at };
  }

  /**
   * @param {MouseEvent} event
   * @returns {Point}
   */
  #pixelOf({ clientX, clientY }) {
    const { left, top } = this.#renderer.canvas.getBoundingClientRect();
    return [clientX - left, clientY - top];
  }

  /** @param {Point | undefined} pixel */
  #aimAt(pixel) {
    this.#aim = pixel;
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
    this.#click = undefined;
    this.#stroke = new Stroke(this.#toolbox, this.#renderer.camera, pixel);
  }

  /** @param {PointerEvent} event */
  #press(event) {
    const pixel = this.#pixelOf(event);
    getSelection()?.removeAllRanges(); // Or the browser would drag that, and cancel the press.
    this.#renderer.canvas.setPointerCapture(event.pointerId);
    this.#pressed.set(event.pointerId, pixel);
    this.#aimAt(pixel);
    this.#click = this.#stroke = undefined;
    if (event.button !== 0 || this.#pressed.size > 1) return;
    this.#click = pixel;
    if (this.#toolbox.looks) return;
    // A finger may be the first of a pinch, so it paints only once it moves, lifts or has stayed a while.
    if (event.pointerType !== "touch") this.#beginStroke(pixel);
    else setTimeout(() => this.#click === pixel && this.#beginStroke(pixel), holdMilliseconds);
  }

  /** @param {PointerEvent} event */
  #move(event) {
    const pixel = this.#pixelOf(event);
    const before = this.#pressed.get(event.pointerId);
    this.#renderer.canvas.classList.remove("by-keys");
    this.#aimAt(pixel);
    if (!before || (this.#click && distance(this.#click, pixel) < clickSlack)) return;
    if (this.#click && !this.#toolbox.looks) this.#beginStroke(this.#click);
    this.#click = undefined;
    this.#pressed.set(event.pointerId, pixel);
    if (this.#stroke) {
      // A busy page gets one event for many moves.
      for (const it of event.getCoalescedEvents?.() ?? [])
        this.#stroke.moveTo(this.#pixelOf(it), shortestChord);
      return this.#stroke.moveTo(pixel);
    }

    const other = [...this.#pressed].find(([id]) => id !== event.pointerId)?.[1];
    const share = other ? 0.5 : 1;
    this.#pan([share * (pixel[0] - before[0]), share * (pixel[1] - before[1])]);
    if (other)
      this.#zoom((distance(pixel, other) + 1) / (distance(before, other) + 1), between(pixel, other, 0.5));
  }

  /** @param {PointerEvent} event */
  #release(event) {
    if (this.#click && event.type === "pointerup") {
      if (!this.#toolbox.looks) this.#beginStroke(this.#click);
      // By the second of a double click, the organism that the first one chose has moved on.
      else if (!isSecondClick()) void this.#card.followNearest(this.#click, clickReach);
    }
    this.#pressed.delete(event.pointerId);
    this.#click = this.#stroke = undefined;
  }

  /** @param {Point} pixels */
  #pan(pixels) {
    this.#card.stopKeepingInView();
    this.#renderer.camera.pan(pixels);
  }

  /**
   * What is at the pixel stays there. So an organism is kept in view only if that is on it, or none is given.
   * @param {number} factor
   * @param {Point} [pixel]
   */
  #zoom(factor, pixel) {
    const kept = this.#card.kept;
    const isOnIt = kept && (!pixel || distance(pixel, kept.pixel) < kept.radius + clickReach);
    if (kept && !isOnIt) this.#card.stopKeepingInView();
    this.#renderer.camera.zoom(factor, isOnIt ? kept.pixel : pixel);
  }

  /** @param {WheelEvent} event */
  #turnWheel(event) {
    event.preventDefault();
    const isPinch = event.ctrlKey;
    const pixels =
      event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 40) * (isPinch ? 4 : 1);
    this.#zoom(2 ** -clamp(pixels / 300, -1, 1), this.#pixelOf(event));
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
      this.#stroke?.moveTo(this.#renderer.camera.middle);
    } else if (this.#toolbox.looks) {
      void this.#card.followNearest(this.#renderer.camera.middle, clickReach);
    } else if (!event.repeat) {
      this.#beginStroke(this.#renderer.camera.middle);
    }
  }
}
