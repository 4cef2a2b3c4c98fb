// Draws the last frame through the camera, so panning and zooming never wait for the server.

/** @import {Followed, Frame, Life, Palette, Point, Sprite, Tint, World} from "./frame.js" */
import { Camera } from "./camera.js";
import { byId, cssColor, cssTint } from "./dom.js";
import { Raster, colorsOf, readFrame } from "./frame.js";
import { Layer, flatPainter, pixelOf, terrainPainter } from "./layers.js";
import { noteChange } from "./api.js";

// The page around the world. The colours of the world itself come from the server.
const outside = "#0a0c11";
const edge = "#2b313d";
const smallestSprite = 1.7; // In pixels.

/** @type {Record<string, string>} By the first word of a sense's name. */
const senseColors = { meal: "#8fd86e", threat: "#ff5c7a", kin: "#6cc4ff", wall: "#c9cdd6", harm: "#f0b95a" };
/** @param {string} name */
export const colorOfSense = (name) => senseColors[name.split(" ")[0]];

// Of radius 1, with its head at the origin and its tail to the left.
const drop = new Path2D("M-2.4 0L-.42-.91A1 1 0 1 1-.42.91z");
const roughDrop = new Path2D("M-2.4 0L-.2-1L.9-.5L.9 .5L-.2 1z"); // Quicker, and as good while it is small.
const eyes = new Path2D("M.45 .22a.17 .17 0 1 0 .01 0M.45-.56a.17 .17 0 1 0 .01 0");

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Point} center
 * @param {number} radius
 */
function circle(context, [x, y], radius) {
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
}

export class Renderer {
  canvas = byId("world", HTMLCanvasElement);
  camera = new Camera(() => this.#noteMove());
  #context = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d", { alpha: false }));
  #rasters = {
    cells: new Raster(),
    field: new Raster(),
    awake: new Raster(),
    lattice: new Raster(),
    specks: new Raster(),
  };
  #cells = new Layer(this.#rasters.cells);
  #field = new Layer(this.#rasters.field);
  #awake = new Layer(this.#rasters.awake);
  #lattice = new Layer(this.#rasters.lattice);
  #specks = new Layer(this.#rasters.specks);
  /** @type {World | undefined} */
  #world;
  /** @type {Frame | undefined} */
  #frame;
  /** @type {number[]} */
  #spriteColors = [];
  #isDrawn = true;

  constructor() {
    new ResizeObserver(() => {
      this.camera.resize(this.canvas.clientWidth, this.canvas.clientHeight);
      this.draw();
    }).observe(this.canvas);
  }

  /** @param {ArrayBuffer} bytes */
  take(bytes) {
    const before = this.#frame?.status;
    const { status } = (this.#frame = readFrame(bytes, this.#rasters));
    if (status.world) {
      this.#world = status.world;
      this.#cells.painter = terrainPainter(status.world);
      this.#awake.painter = flatPainter([0, pixelOf(status.world.palette.awake)]);
      this.camera.enter(status.world);
    }
    if (status.field?.tints) this.#field.painter = flatPainter(status.field.tints.map(pixelOf));
    if (this.#world && (status.world || status.colors !== before?.colors)) {
      const { palette } = this.#world;
      // The neutral one comes after the longest list.
      const colors = colorsOf(status.colors, this.#world);
      this.#spriteColors = Array.from(
        { length: palette.scale.length + 1 },
        (_, i) => colors[i] ?? palette.neutral,
      );
      this.#lattice.painter = this.#specks.painter = flatPainter([
        0,
        pixelOf(palette.foodSpeck),
        ...this.#spriteColors.map((color) => pixelOf({ color, opacity: 1 })),
      ]);
    }
    return status;
  }

  /**
   * The one that is drawn nearest to a pixel, within reach of a click. The world itself has moved on since.
   * @param {Point} pixel
   * @param {number} reach In pixels.
   */
  spriteNear([column, row], reach) {
    const species = this.#world?.life?.species ?? [];
    /** @type {Sprite | undefined} */
    let nearest;
    for (const sprite of this.#frame?.sprites ?? []) {
      const [x, y] = this.camera.pixelOf(sprite.at);
      const gap = Math.hypot(x - column, y - row) - species[sprite.species].radius * this.camera.scale;
      if (gap < reach) [nearest, reach] = [sprite, gap];
    }
    return nearest;
  }

  /**
   * Its name, if the last frame has every cell there, or was asked about this one.
   * @param {Point} cell
   */
  materialAt([x, y]) {
    const { grid, values } = this.#rasters.cells;
    const [column, row] = [x - grid.left, y - grid.bottom];
    if (grid.step === 1 && column >= 0 && column < grid.columns && row >= 0 && row < grid.rows)
      return this.#world?.materials[values[row * grid.columns + column]].name;
    const cell = this.#frame?.status.cell;
    return cell?.at[0] === x && cell.at[1] === y ? cell.material : undefined;
  }

  /** The part of the world that is in view, without the marks of the organism that is followed. */
  picture() {
    const [left, top, width, height] = this.#worldBox().map((it) => Math.round(it * devicePixelRatio));
    const picture = Object.assign(document.createElement("canvas"), {
      width: Math.max(width, 1),
      height: Math.max(height, 1),
    });
    this.draw(false);
    picture.getContext("2d")?.drawImage(this.canvas, -left, -top);
    this.draw();
    return picture;
  }

  #noteMove() {
    noteChange();
    if (this.#isDrawn) requestAnimationFrame(() => this.#isDrawn || this.draw());
    this.#isDrawn = false;
  }

  /** @returns {[left: number, top: number, width: number, height: number]} As far as it is in view. */
  #worldBox() {
    const { camera } = this;
    const [left, top] = camera.pixelOf([0, this.#world?.height ?? 0]).map((it) => Math.max(it, 0));
    const [right, bottom] = camera.pixelOf([this.#world?.width ?? 0, 0]);
    return [left, top, Math.min(right, camera.width) - left, Math.min(bottom, camera.height) - top];
  }

  draw(hasMarks = true) {
    this.#isDrawn = true;
    const { canvas, camera } = this;
    const context = this.#context;
    const [width, height] = [camera.width, camera.height].map((it) => Math.round(it * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    context.save();
    context.scale(devicePixelRatio, devicePixelRatio);
    context.fillStyle = outside;
    context.fillRect(0, 0, camera.width + 1, camera.height + 1);
    if (this.#world && this.#frame) {
      const { life, palette } = this.#world;
      const box = this.#worldBox();
      context.fillStyle = cssColor(palette.background);
      context.fillRect(...box);
      context.strokeStyle = edge;
      context.strokeRect(box[0] - 0.5, box[1] - 0.5, box[2] + 1, box[3] + 1);
      this.#drawLayer(this.#cells);
      this.#drawLayer(this.#field);
      this.#drawLayer(this.#lattice);
      this.#inWorld(() => this.#outline(this.#rasters.lattice, { ...palette.outline, opacity: 0.3 }));
      this.#drawLayer(this.#specks);
      if (life) this.#drawLife(life, palette, this.#frame);
      this.#drawLayer(this.#awake);
      this.#inWorld(() => this.#outline(this.#rasters.awake, palette.awakeEdge));
      const { followed } = this.#frame.status;
      if (hasMarks && followed) this.#acrossEdges(this.#world, () => this.#mark(followed));
    }
    context.restore();
  }

  /** @param {Layer} layer */
  #drawLayer(layer) {
    const { left, bottom, step, columns, rows } = layer.raster.grid;
    if (columns * rows === 0) return;
    const side = step * this.camera.scale;
    const [x, y] = this.camera.pixelOf([left, bottom + rows * step]);
    this.#context.imageSmoothingEnabled = side * devicePixelRatio < 1;
    this.#inWorld(() => this.#context.drawImage(layer.picture, x, y, columns * side, rows * side));
  }

  /** @param {() => void} draw Squares may reach past the world's edge. */
  #inWorld(draw) {
    const context = this.#context;
    context.save();
    context.beginPath();
    context.rect(...this.#worldBox());
    context.clip();
    draw();
    context.restore();
  }

  /**
   * On a torus, what leaves on one side comes in on the other.
   * @param {World} world
   * @param {() => void} draw
   */
  #acrossEdges({ wraps, width, height }, draw) {
    if (!wraps) return draw();
    const { scale } = this.camera;
    for (const x of [-width, 0, width]) {
      for (const y of [-height, 0, height]) {
        this.#inWorld(() => {
          this.#context.translate(x * scale, y * scale);
          draw();
        });
      }
    }
  }

  /**
   * Each square that holds something, once they are large.
   * @param {Raster} raster
   * @param {Tint} tint
   */
  #outline({ grid, values }, tint) {
    const side = grid.step * this.camera.scale;
    if (side < 12) return;
    const [left, bottom] = this.camera.pixelOf([grid.left, grid.bottom]);
    this.#context.strokeStyle = cssTint(tint);
    values.forEach((value, i) => {
      const [column, row] = [i % grid.columns, Math.floor(i / grid.columns)];
      if (value)
        this.#context.strokeRect(
          left + column * side + 0.5,
          bottom - (row + 1) * side + 0.5,
          side - 1,
          side - 1,
        );
    });
  }

  /**
   * @param {Life} life
   * @param {Palette} palette
   * @param {Frame} frame
   */
  #drawLife(life, palette, { food, sprites }) {
    const { camera } = this;
    const context = this.#context;
    const foodRadius = Math.max(life.foodRadius * camera.scale, 0.6);
    context.fillStyle = cssTint(palette.food);
    for (const place of food) {
      const [x, y] = camera.pixelOf(place);
      if (foodRadius < 1.5) {
        context.fillRect(x - foodRadius, y - foodRadius, 2 * foodRadius, 2 * foodRadius);
      } else {
        circle(context, [x, y], foodRadius);
        context.fill();
      }
    }

    const colors = this.#spriteColors.map(cssColor);
    context.save();
    context.strokeStyle = cssTint(palette.outline);
    context.lineWidth = 0.25;
    for (const { at, heading, species, color } of sprites) {
      const radius = Math.max(life.species[species].radius * camera.scale, smallestSprite);
      const [x, y] = camera.pixelOf(at);
      const [cos, sin] = [Math.cos(heading), Math.sin(heading)].map((it) => it * radius * devicePixelRatio);
      context.setTransform(cos, -sin, sin, cos, x * devicePixelRatio, y * devicePixelRatio);
      context.fillStyle = colors[color];
      if (radius > 4) context.stroke(drop);
      context.fill(radius > 4 ? drop : roughDrop);
      if (radius <= 4) continue;
      context.fillStyle = cssColor(palette.outline.color);
      context.fill(eyes);
    }
    context.restore();
  }

  /** @param {Followed} followed */
  #mark({ living, death }) {
    const { camera } = this;
    const context = this.#context;
    const known = living ?? death;
    if (!known) return;
    const [x, y] = camera.pixelOf(known.at);
    const species = this.#world?.life?.species[known.species];
    const ring = 1.5 * (species?.radius ?? 0) * camera.scale + 5;
    context.lineWidth = 2;
    context.strokeStyle = living ? "#fff" : "#f0b95a";
    circle(context, [x, y], ring);
    context.stroke();
    if (!living || species?.unused.includes("sight")) return;

    context.lineWidth = 1;
    context.strokeStyle = "#ffffff70";
    context.fillStyle = "#ffffff12";
    circle(context, [x, y], living.sight * camera.scale);
    context.fill();
    context.stroke();
    context.lineWidth = 1.5;
    for (const { name, distance, bearing } of living.senses) {
      if (distance === null) continue;
      const [length, angle] = [distance * camera.scale, living.heading + bearing];
      /** @type {Point} */
      const end = [x + length * Math.cos(angle), y - length * Math.sin(angle)];
      context.strokeStyle = colorOfSense(name);
      circle(context, end, 3);
      context.moveTo(x, y);
      context.lineTo(...end);
      context.stroke();
    }
  }
}
