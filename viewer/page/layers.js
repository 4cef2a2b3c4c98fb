// Pictures of rasters, with a pixel for each square.

/** @import {Material, Raster} from "./frame.js" */

/**
 * A pixel as ImageData holds it.
 * @param {number} color As 0xRRGGBB.
 * @param {number} light Above 0 is lighter, and below 0 darker.
 */
export function pixelOf(color, light = 0, opacity = 1) {
  const toward = light > 0 ? [255, 248, 236] : [0, 0, 0];
  const channels = [color >> 16, (color >> 8) & 255, color & 255];
  const lit = channels.map((it, i) => it + (toward[i] - it) * Math.abs(light));
  return new Uint32Array(new Uint8ClampedArray([...lit, 255 * opacity]).buffer)[0];
}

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

// A cell is lit from above, and has a grain that belongs to its place, so that what rests looks still.
const depths = 8;
const grains = 4;
const grainTile = Uint8Array.from({ length: 256 * 256 }, () => Math.random() * grains);
const inGround = [0.13, 0.05, 0, -0.06];
const looks = {
  empty: { opacity: 0, byDepth: [0], grain: 0 },
  gas: { opacity: 0, byDepth: [0], grain: 0.04 },
  liquid: { opacity: 1, byDepth: [0.24, 0.1, 0.05, 0.02, -0.02, -0.05, -0.08], grain: 0 },
  powder: { opacity: 2, byDepth: inGround, grain: 0.045 },
  solid: { opacity: 2, byDepth: inGround, grain: 0.03 },
};

/**
 * @param {Material[]} materials
 * @returns {Painter}
 */
export function terrainPainter(materials) {
  const opacities = Uint8Array.from(materials, (it) => looks[it.phase].opacity);
  const shades = Uint32Array.from({ length: materials.length * depths * grains }, (_, i) => {
    const { color, phase } = materials[Math.floor(i / (depths * grains))];
    const { byDepth, grain } = looks[phase];
    const depth = Math.min(Math.floor(i / grains) % depths, byDepth.length - 1);
    return pixelOf(color, byDepth[depth] + grain * ((i % grains) - (grains - 1) / 2));
  });
  return ({ grid: { left, bottom, step, columns, rows }, values }, pixels) => {
    const opacityAbove = new Uint8Array(columns).fill(2);
    const depthAbove = new Uint8Array(columns).fill(depths - 1);
    const firstColumn = (left / step) | 0;
    for (let row = rows - 1, out = 0; row >= 0; row--) {
      const grainRow = ((bottom / step + row) & 255) << 8;
      for (let column = 0, i = row * columns; column < columns; column++) {
        const material = values[i++];
        const opacity = opacities[material];
        const depth = opacityAbove[column] < opacity ? 0 : Math.min(depthAbove[column] + 1, depths - 1);
        opacityAbove[column] = opacity;
        depthAbove[column] = depth;
        pixels[out++] =
          shades[(material * depths + depth) * grains + grainTile[grainRow | ((firstColumn + column) & 255)]];
      }
    }
  };
}
