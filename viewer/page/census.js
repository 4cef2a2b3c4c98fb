// The populations over time, and the legend of the organisms' colours.

/** @import {Life, News} from "./frame.js" */
import { byId, cssColor, entry, make, makeSvg, tinted, whole, write } from "./dom.js";
import { nameOf } from "./frame.js";
import { noteChange } from "./link.js";

const onScale = new Intl.NumberFormat("en", { maximumSignificantDigits: 5 }).format;

/** @param {number} count The next number at or above it that suits the top of an axis. */
function roundUp(count) {
  const unit = 10 ** Math.floor(Math.log10(count));
  return Math.ceil(Math.ceil((2 * count) / unit) * (unit / 2));
}

export class Census {
  /** @type {Life | null} */
  #life = null;
  #choice = byId("color-by", HTMLSelectElement);
  #scale = "";

  constructor() {
    this.#choice.onchange = noteChange;
  }

  get colorBy() {
    return this.#choice.value || undefined;
  }

  /** @param {News} news */
  show({ world, details, food = 0, scale = [] }) {
    if (world) this.#enter(world.life);
    if (!this.#life) return;
    if (this.#scale !== (this.#scale = scale.join())) {
      byId("scale").hidden = scale.length === 0;
      byId("scale-values").replaceChildren(...scale.map((it) => make("span", {}, onScale(it))));
    }
    if (!details) return;
    const { species, foodColor } = this.#life;
    const [, ...counts] = details.history[details.history.length - 1];
    byId("populations").replaceChildren(
      ...species.flatMap((it, i) => entry(nameOf(it), whole(counts[i]), cssColor(it.color))),
      ...(food > 0 ? entry("food", whole(food), cssColor(foodColor)) : []),
    );
    this.#chart(details.history, this.#life);
  }

  /** @param {Life | null} life */
  #enter(life) {
    const colorsByTrait = this.#choice.value !== this.#usualColoring();
    this.#life = life;
    byId("life").hidden = byId("organism").hidden = !life;
    if (!life) return;
    const choice = (colorsByTrait && this.#choice.value) || this.#usualColoring();
    this.#choice.replaceChildren(
      ...life.colorings.map((it) => new Option(it.replace("_", " "), it, false, it === choice)),
    );
    byId("scale-colors").style.background =
      `linear-gradient(90deg, ${life.scaleColors.map(cssColor).join()})`;
  }

  #usualColoring() {
    return this.#life?.species[0].name ? "species" : "energy";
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
