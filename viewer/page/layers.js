// Pictures of rasters, with a pixel for each square.

/** @import {Raster, Tint, World} from "./frame.js" */

/** @param {number} color As 0xRRGGBB. */
const channelsOf = (color) => [color >> 16, (color >> 8) & 255, color & 255];

/** @param {number[]} rgba */
const packed = (rgba) => new Uint32Array(new Uint8ClampedArray(rgba).buffer)[0];

/** @param {Tint} tint Gives a pixel as ImageData holds it. */
export const pixelOf = ({ color, opacity }) => packed([...channelsOf(color), 255 * opacity]);

/** @typedef {(raster: Raster, pixels: Uint32Array) => void} Painter Its pixels begin with the top row. */

export class Layer {
  #canvas = document.createElement("canvas");
  #image = new ImageData(1, 1);
  #version = -1;
  /** @type {Painter} */
  #painter = () => {};

  /** @param {Raster} raster */
  constructor(raster) {
    this.raster = raster;
  }

  /** @param {Painter} painter */
  set painter(painter) {
    this.#painter = painter;
    this.#version = -1;
  }

  get picture() {
    const { grid, version } = this.raster;
    if (this.#version === version) return this.#canvas;
    this.#version = version;
    if (
      this.#canvas.width !== grid.columns ||
      this.#canvas.height !== grid.rows ||
      this.#image.width !== grid.columns
    ) {
      Object.assign(this.#canvas, { width: grid.columns, height: grid.rows });
      this.#image = new ImageData(grid.columns, grid.rows);
    }
    this.#painter(this.raster, new Uint32Array(this.#image.data.buffer));
    this.#canvas.getContext("2d")?.putImageData(this.#image, 0, 0);
    return this.#canvas;
  }
}

/**
 * @param {number[]} palette A pixel for each value.
 * @returns {Painter}
 */
export function flatPainter(palette) {
  const colors = Uint32Array.from(palette);
  return ({ grid: { columns, rows }, values }, pixels) => {
    for (let row = rows - 1, out = 0; row >= 0; row--) {
      for (let i = row * columns, end = i + columns; i < end; i++) pixels[out++] = colors[values[i]];
    }
  };
}

/**
 * Shades cells as pictures do, from a table of every shade of every material.
 * @param {World} world
 * @returns {Painter}
 */
export function terrainPainter({ materials, palette: { shadings, highlight, texture } }) {
  const { opacity: opaque, byDepth, byTexture } = shadings.solid;
  const [depths, textures, side] = [byDepth.length, byTexture.length, Math.sqrt(texture.length)];
  const tile = Uint8Array.from(texture, (it) => it.charCodeAt(0) - "a".charCodeAt(0));
  const opacities = Uint8Array.from(materials, (it) => shadings[it.phase].opacity);
  const shades = Uint32Array.from(
    materials.flatMap(({ color, phase }) => {
      const shading = shadings[phase];
      return [0, shading.overhang]
        .flatMap((light) => shading.byDepth.map((it) => light + it))
        .flatMap((light) => shading.byTexture.map((it) => light + it))
        .map((light) => {
          const toward = channelsOf(light > 0 ? highlight : 0);
          return packed([...channelsOf(color).map((it, i) => it + (toward[i] - it) * Math.abs(light)), 255]);
        });
    }),
  );
  return ({ grid: { left, bottom, step, columns, rows }, values }, pixels) => {
    const opacityAbove = new Uint8Array(columns).fill(opaque);
    const depthAbove = new Uint8Array(columns).fill(depths - 1);
    const firstColumn = (left / step) | 0;
    for (let row = rows - 1, out = 0; row >= 0; row--) {
      const tileRow = ((bottom / step + row) & (side - 1)) * side;
      const toBeneath = row === 0 ? 0 : columns;
      for (let column = 0, i = row * columns; column < columns; column++, i++) {
        const material = values[i];
        const opacity = opacities[material];
        const depth = opacityAbove[column] < opacity ? 0 : Math.min(depthAbove[column] + 1, depths - 1);
        const overhang = opacities[values[i - toBeneath]] < opacity ? 1 : 0;
        opacityAbove[column] = opacity;
        depthAbove[column] = depth;
        const first = ((2 * material + overhang) * depths + depth) * textures;
        pixels[out++] = shades[first + tile[tileRow + ((firstColumn + column) & (side - 1))]];
      }
    }
  };
}
