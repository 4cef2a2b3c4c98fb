// The choice of the organisms' colours, and what they mean.

/** @import {Status, World} from "./frame.js" */
import { byId, cssColor, entry, make, whole, write } from "./dom.js";
import { colorsOf } from "./frame.js";
import { noteChange } from "./api.js";

/** @param {number[]} marks The narrower a scale is, the more digits tell them apart. */
export function labelsOf(marks) {
  const size = Math.max(...marks.map(Math.abs));
  const closeness = Math.max(Math.floor(Math.log10(size / (marks[marks.length - 1] - marks[0]))), 0);
  const notation = size >= 1e9 || size < 1e-5 ? "scientific" : "standard";
  return marks.map((it) => it.toLocaleString("en", { maximumSignificantDigits: 3 + closeness, notation }));
}

/**
 * @param {string} id Of the element that holds its colours and its values.
 * @param {string[]} colors
 * @param {string[]} labels
 */
export function showScale(id, colors, labels) {
  byId(`${id}-colors`).style.backgroundImage = `linear-gradient(90deg, ${colors.join()})`;
  byId(`${id}-values`).replaceChildren(...labels.map((it) => make("span", {}, it)));
}

export class Legend {
  /** @type {World | undefined} */
  #world;
  #choice = byId("color-by", HTMLSelectElement);
  #chosen = "";
  #shown = "";

  constructor() {
    this.#choice.onchange = () => {
      this.#chosen = this.#choice.value;
      noteChange();
    };
  }

  /** Until the user chooses, the server does. */
  get colorBy() {
    return this.#chosen || undefined;
  }

  /** @param {Status} status */
  show({ world, colorBy, colors, hasNeutrals, scale, families = [] }) {
    if (world) this.#enter(world);
    const shown = JSON.stringify([colorBy, colors, hasNeutrals, scale, families]);
    if (!this.#world || this.#shown === (this.#shown = shown)) return;
    const { palette } = this.#world;
    byId("scale").hidden = !scale;
    if (scale) showScale("scale", colorsOf(colors, this.#world).map(cssColor), labelsOf(scale.marks));
    write("scale-unit", scale?.unit ?? "");
    const swatches = families.flatMap(({ founder, size, color }) =>
      entry(
        `founder ${founder === null ? "unknown" : `#${founder}`}`,
        `${whole(size)} alive`,
        cssColor(palette.families[color]),
      ),
    );
    if (colors === "booleans") {
      const [no, yes] = palette.booleans.map(cssColor);
      swatches.push(...entry(`${colorBy}`, "", yes), ...entry(`not ${colorBy}`, "", no));
    }
    if (hasNeutrals) swatches.push(...entry("other species", "", cssColor(palette.neutral)));
    byId("swatches").hidden = swatches.length === 0;
    byId("swatches").replaceChildren(...swatches);
  }

  /** @param {World} world The user's choice stays, if this one offers it. */
  #enter(world) {
    const { life } = (this.#world = world);
    byId("organism").hidden = !life;
    if (!life) return;
    const hasSpecies = life.species[0].name !== "";
    if (!life.colorings.some((it) => it.name === this.#chosen)) this.#chosen = "";
    const choice = this.#chosen || (life.firstColoring ?? (hasSpecies ? "species" : ""));
    this.#choice.replaceChildren(
      ...(hasSpecies ? [] : [new Option("energy, 0 to full", "")]),
      ...life.colorings.map(
        ({ name, isState }) =>
          new Option(isState ? name : name.replace("_", " "), name, false, name === choice),
      ),
    );
  }
}
