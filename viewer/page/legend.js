// The choice of the organisms' colours, and what they mean.

/** @import {Family, Palette, Scale, Status, World} from "./frame.js" */
import { byId, cssColor, entry, make, whole, write } from "./dom.js";
import { scaleColors } from "./frame.js";
import { noteChange } from "./api.js";

/** @param {number[]} marks The narrower a scale is, the more digits tell them apart. */
function labelsOf(marks) {
  const closeness = Math.floor(Math.log10(marks[2] / (marks[2] - marks[0])));
  return marks.map((it) => it.toLocaleString("en", { maximumSignificantDigits: 3 + closeness }));
}

export class Legend {
  /** @type {Palette | undefined} */
  #palette;
  #choice = byId("color-by", HTMLSelectElement);
  #chosen = "";
  #shown = "";

  constructor() {
    this.#choice.onchange = () => {
      this.#chosen = this.#choice.value;
      noteChange();
    };
  }

  get colorBy() {
    return this.#choice.value || undefined;
  }

  /** @param {Status} status */
  show({ world, colorBy, scale, families = [] }) {
    if (world) this.#enter(world);
    if (!this.#palette || this.#shown === (this.#shown = JSON.stringify([colorBy, scale, families]))) return;
    byId("scale").hidden = !scale;
    if (scale) this.#showScale(scale, scaleColors({ colorBy }, this.#palette));
    this.#showFamilies(families, this.#palette.families);
  }

  /** @param {World} world */
  #enter({ life, palette }) {
    this.#palette = palette;
    byId("organism").hidden = !life;
    if (!life) return;
    const hasSpecies = life.species[0].name !== "";
    const choice = this.#chosen || (hasSpecies ? "species" : "");
    this.#choice.replaceChildren(
      ...(hasSpecies ? [] : [new Option("energy, 0 to full", "")]),
      ...life.colorings.map((it) => new Option(it.replace("_", " "), it, false, it === choice)),
    );
  }

  /**
   * @param {Scale} scale
   * @param {number[]} colors
   */
  #showScale({ marks, unit }, colors) {
    byId("scale-colors").style.background = `linear-gradient(90deg, ${colors.map(cssColor).join()})`;
    byId("scale-values").replaceChildren(...labelsOf(marks).map((it) => make("span", {}, it)));
    write("scale-unit", unit);
  }

  /**
   * @param {Family[]} families
   * @param {number[]} colors
   */
  #showFamilies(families, colors) {
    byId("families").hidden = families.length === 0;
    byId("families").replaceChildren(
      ...families.flatMap(({ founder, size, color }) =>
        entry(
          `founder ${founder === null ? "unknown" : `#${founder}`}`,
          `${whole(size)} alive`,
          cssColor(colors[color]),
        ),
      ),
    );
  }
}
