// Reads the frames that viewer/frame_writer.hpp lays out. The shapes of the status are those of viewer/api.cpp
// and viewer/description.cpp.

/**
 * @typedef {[x: number, y: number]} Point
 * @typedef {{left: number, bottom: number, step: number, columns: number, rows: number}} Grid
 * @typedef {{name: string, color: number, phase: "empty" | "gas" | "liquid" | "powder" | "solid"}} Material
 * @typedef {{name: string, distance: number | null, bearing: number, count?: number}} Sense
 * @typedef {{name: string, isParallel: boolean, seconds: number}} Phase
 */

/**
 * @typedef {object} Species
 * @property {string} name
 * @property {number} color
 * @property {number} radius As it is drawn.
 * @property {boolean} isExclusive
 * @property {number} maxEnergy
 * @property {number} maxAge
 * @property {string[]} eats
 * @property {string[]} flees
 * @property {string[]} unused Such as "energy", if that means nothing for it.
 */

/**
 * @typedef {object} Life
 * @property {Species[]} species A world without any has one, with no name.
 * @property {number} foodRadius
 * @property {boolean} offersFood
 * @property {{name: string, isState: boolean}[]} colorings
 * @property {string | null} firstColoring What it is coloured by without a choice, if that is one of them.
 */

/**
 * @typedef {{color: number, opacity: number}} Tint
 * @typedef {{opacity: number, byDepth: number[], byTexture: number[], overhang: number}} Shading
 */

/**
 * @typedef {object} Palette outputs/pictures/palette.hpp explains each.
 * @property {number} background
 * @property {Tint} food
 * @property {Tint} foodSpeck
 * @property {Tint} outline
 * @property {Tint} awake
 * @property {Tint} awakeEdge
 * @property {number[]} scale
 * @property {number[]} energy
 * @property {number[]} families
 * @property {number[]} booleans
 * @property {number} neutral
 * @property {number} fieldBrush
 * @property {number} highlight
 * @property {Record<Material["phase"], Shading>} shadings
 * @property {string} texture A square of letters, with "a" for 0.
 */

/**
 * @typedef {object} World
 * @property {string} name
 * @property {string} words That choose it on a command line.
 * @property {string} builtIn Empty for the world that the viewer was started with.
 * @property {number} seed
 * @property {number} width
 * @property {number} height
 * @property {number} timestep
 * @property {boolean} wraps
 * @property {number} cores
 * @property {number} mostThreads
 * @property {Material[]} materials
 * @property {Life | null} life
 * @property {string[]} fields
 * @property {{name: string, first: number}[]} params
 * @property {{name: string, expression: string}[]} measures
 * @property {Palette} palette
 * @property {{builtIn: string, name: string, summary: string, hasPreview?: boolean}[]} catalogue
 */

/**
 * @typedef {object} Living
 * @property {number} species
 * @property {Point} at
 * @property {number} heading
 * @property {number} energy
 * @property {number} age
 * @property {number} generation
 * @property {number} [founder]
 * @property {number[]} [parents]
 * @property {{name: string, value: number | boolean}[]} [state]
 * @property {number} sight
 * @property {[string, number][]} traits
 * @property {Sense[]} senses
 */

/**
 * @typedef {object} Followed It has neither of the two if it died before it was followed.
 * @property {number} id
 * @property {Living} [living]
 * @property {{tick: number, species: number, cause: string, at: Point, hunter?: number}} [death]
 */

/**
 * @typedef {{now: number | null, lows: (number | null)[], highs: (number | null)[]}} Series
 * @typedef {{first: number, last: number, ticks: number[], series: Series[]}} History With a low and a high from each of `ticks` on.
 * @typedef {{marks: [low: number, middle: number, high: number], unit: string}} Scale
 * @typedef {{founder: number | null, size: number, color: number}} Family
 */

/**
 * @typedef {object} ShownField
 * @property {string} name
 * @property {number[]} marks The values at even distances along its scale.
 * @property {boolean} isOpenBelow Whether some lie beyond that end.
 * @property {boolean} isOpenAbove
 * @property {Tint[]} [tints] For each step of the scale, unless they are as before.
 */

/**
 * @typedef {object} Details
 * @property {History} populations Of each species, and the food.
 * @property {History} measures
 * @property {{rate: number, tickSeconds: number, phases: Phase[]} | null} speed
 */

/**
 * @typedef {object} Status
 * @property {number} frame
 * @property {number} run
 * @property {number} revision
 * @property {number} tick
 * @property {boolean} isPlaying
 * @property {number} pace 0 is flat out.
 * @property {number} threads
 * @property {boolean} isShared
 * @property {number} edits
 * @property {{tick: number, value: string, isCurrent: boolean}} hash
 * @property {Record<keyof Rasters | "life", Grid>} grids
 * @property {number[]} [params]
 * @property {string} [failure] Why the world cannot go on.
 * @property {"species" | "scale" | "energy" | "families" | "booleans"} colors
 * @property {boolean} hasNeutrals Whether some species lacks the chosen state.
 * @property {string} [colorBy]
 * @property {Scale} [scale]
 * @property {Family[]} [families] The largest.
 * @property {{awake: number, all: number}} [chunks]
 * @property {{awake: number, all: number}} [fieldChunks]
 * @property {ShownField} [field]
 * @property {World} [world] In the first frame of a run.
 * @property {Details} [details]
 * @property {{at: Point, material?: string, fields?: Record<string, number>} | null} [cell]
 * @property {Followed} [followed]
 */

/**
 * @typedef {{id: number, at: Point, heading: number, species: number, color: number}} Sprite
 * @typedef {{status: Status, food: Point[], sprites: Sprite[]}} Frame
 */

class Reader {
  offset = 0;

  /** @param {ArrayBuffer} buffer */
  constructor(buffer) {
    this.bytes = new Uint8Array(buffer);
  }

  byte() {
    if (this.offset === this.bytes.length) throw new RangeError("a frame is cut short");
    return this.bytes[this.offset++];
  }

  varint() {
    let number = 0;
    for (let worth = 1; ; worth *= 128) {
      const byte = this.byte();
      number += (byte & 127) * worth;
      if (byte < 128) return number;
    }
  }

  text() {
    const length = this.varint();
    this.offset += length;
    return new TextDecoder().decode(this.bytes.subarray(this.offset - length, this.offset));
  }

  /**
   * @param {Grid} grid
   * @returns {Point}
   */
  spot({ left, bottom, step }) {
    const spotsPerSquare = 8;
    return [left + (this.varint() * step) / spotsPerSquare, bottom + (this.varint() * step) / spotsPerSquare];
  }
}

/** A byte for each square of a grid, row by row from the bottom. Each frame changes it. */
export class Raster {
  /** @type {Grid} */
  grid = { left: 0, bottom: 0, step: 1, columns: 0, rows: 0 };
  values = new Uint8Array();
  version = 0;

  /**
   * @param {Grid} grid
   * @param {Reader} reader
   */
  read(grid, reader) {
    const unchanged = 255;
    const size = grid.columns * grid.rows;
    this.grid = grid;
    if (this.values.length !== size) this.values = new Uint8Array(size);
    const { values } = this;
    for (let done = 0; done < size; ) {
      const end = done + reader.varint();
      const value = reader.byte();
      if (value !== unchanged) {
        while (done < end) values[done++] = value;
        this.version++;
      }
      done = end;
    }
  }
}

/** @typedef {Record<"cells" | "field" | "awake" | "lattice" | "specks", Raster>} Rasters */

/**
 * @param {ArrayBuffer} buffer
 * @param {Rasters} rasters As the last frame left them.
 * @returns {Frame}
 */
export function readFrame(buffer, rasters) {
  const reader = new Reader(buffer);
  /** @type {Status} */
  const status = JSON.parse(reader.text());
  const { grids } = status;
  rasters.cells.read(grids.cells, reader);
  rasters.field.read(grids.field, reader);
  rasters.awake.read(grids.awake, reader);
  rasters.lattice.read(grids.lattice, reader);
  rasters.specks.read(grids.specks, reader);
  const food = Array.from({ length: reader.varint() }, () => reader.spot(grids.life));
  const sprites = Array.from({ length: reader.varint() }, () => ({
    id: reader.varint(),
    at: reader.spot(grids.life),
    heading: (reader.byte() * Math.PI) / 128,
    species: reader.byte(),
    color: reader.byte(),
  }));
  return { status, food, sprites };
}

/**
 * The colours of organisms in a frame. A scale's begin at its low end.
 * @param {Status["colors"]} colors
 * @param {World} world
 */
export const colorsOf = (colors, { life, palette }) =>
  colors === "species" ? (life?.species ?? []).map((it) => it.color) : palette[colors];

/** @param {World} world */
export const hasCells = ({ materials, fields }) => materials.length + fields.length > 0;

/** @param {World} world */
export const hasLattice = ({ life }) => life?.species.some((it) => it.isExclusive) ?? false;

/** @param {Species} species */
export const nameOf = (species) => species.name || "organism";
