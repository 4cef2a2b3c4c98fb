// The populations over time, and the legend of the organisms' colours.

/** @import {Life, Status, World} from "./frame.js" */
import { byId, cssColor, entry, make, makeSvg, tinted, whole, write } from "./dom.js";
import { nameOf, scaleColors } from "./frame.js";
import { noteChange } from "./api.js";

/** @param {number[]} scale The narrower it is, the more digits tell its values apart. */
function labelsOf(scale) {
  const closeness = Math.floor(Math.log10(scale[2] / (scale[2] - scale[0])));
  return scale.map((it) => it.toLocaleString("en", { maximumSignificantDigits: 3 + closeness }));
}

/** @param {number} count The next number at or above it that suits the top of an axis. */
function roundUp(count) {
  const unit = 10 ** Math.floor(Math.log10(count));
  return Math.ceil(Math.ceil((2 * count) / unit) * (unit / 2));
}

export class Populations {
  /** @type {World | undefined} */
  #world;
  #choice = byId("color-by", HTMLSelectElement);
  #chosen = "";
  #scale = "";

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
  show({ world, details, colorBy, food = 0, scale = [] }) {
    if (world) this.#enter(world);
    if (!this.#world?.life) return;
    const { life, palette } = this.#world;
    if (this.#scale !== (this.#scale = [colorBy, ...scale].join())) {
      const colors = scaleColors({ colorBy }, palette).map(cssColor);
      byId("scale-colors").style.background = `linear-gradient(90deg, ${colors.join()})`;
      byId("scale").hidden = scale.length === 0;
      byId("scale-values").replaceChildren(...labelsOf(scale).map((it) => make("span", {}, it)));
    }
    if (!details) return;
    const [, ...counts] = details.history[details.history.length - 1];
    byId("populations").replaceChildren(
      ...life.species.flatMap((it, i) => entry(nameOf(it), whole(counts[i]), cssColor(it.color))),
      ...(food > 0 ? entry("food", whole(food), cssColor(palette.food.color)) : []),
    );
    const isExtinct = counts.every((it) => it === 0);
    write(
      "nobody",
      isExtinct
        ? "Nobody lives here now. You can drop some."
        : "With Look, click one to see what it senses, and follow it to its end.",
    );
    this.#chart(details.history, life);
  }

  /** @param {World} world */
  #enter(world) {
    const { life } = (this.#world = world);
    byId("life").hidden = byId("organism").hidden = !life;
    if (!life) return;
    const hasSpecies = life.species[0].name !== "";
    const choice = this.#chosen || (hasSpecies ? "species" : "");
    this.#choice.replaceChildren(
      ...(hasSpecies ? [] : [new Option("energy, 0 to full", "")]),
      ...life.colorings.map((it) => new Option(it.replace("_", " "), it, false, it === choice)),
    );
  }

  /**
   * @param {number[][]} history
   * @param {Life} life
   */
  #chart(history, { species }) {
    const [first, last] = [history[0][0], history[history.length - 1][0]];
    const top = roundUp(Math.max(1, ...history.map(([, ...counts]) => Math.max(...counts))));
    /** @type {(tick: number, count: number) => string} */
    const point = (tick, count) =>
      `${((1000 * (tick - first)) / (last - first || 1)).toFixed(1)},${(100 - (100 * count) / top).toFixed(1)}`;
    const lines = species.map(({ color }, i) => {
      const points = history.map((row) => point(row[0], row[i + 1])).join(" ");
      return tinted(makeSvg("polyline", { points }), cssColor(color));
    });
    byId("lines", SVGSVGElement).replaceChildren(...lines);
    write("chart-top", whole(top));
    write("chart-first", `tick ${whole(first)}`);
    write("chart-last", whole(last));
  }
}
