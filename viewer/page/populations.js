// The populations and the food, now and over time.

/** @import {History, Series, Status, World} from "./frame.js" */
import { byId, cssColor, entry, makeSvg, tinted, whole, write } from "./dom.js";
import { nameOf } from "./frame.js";
import { noteChange } from "./api.js";

/** @param {string} color */
const dimmed = (color) => `color-mix(in srgb, ${color} 55%, var(--panel))`;

/** @param {Series[]} series Gives a round number that none of them exceeds. */
function topOf(series) {
  const count = Math.max(1, ...series.map((it) => Math.max(...it.highs)));
  const unit = 10 ** Math.floor(Math.log10(count));
  return Math.ceil(Math.ceil((2 * count) / unit) * (unit / 2));
}

/**
 * Along the highs and back along the lows. Where they are equal, it is a line.
 * @param {History} history
 * @param {Series} series
 * @param {number} top
 * @param {string} color
 */
function bandOf({ first, last, stride }, { lows, highs }, top, color) {
  /** @type {(count: number, span: number) => string} */
  const point = (count, span) => {
    const x = span === lows.length - 1 ? 1 : (span * stride) / (last - first);
    return `${(1000 * x).toFixed(1)},${(100 - (100 * count) / top).toFixed(1)}`;
  };
  const points = [...highs.map(point), ...lows.map(point).reverse()].join(" ");
  return tinted(makeSvg("polygon", { points }), color);
}

export class Populations {
  /** @type {World | undefined} */
  #world;
  #span = byId("chart-span", HTMLSelectElement);

  constructor() {
    this.#span.onchange = noteChange;
  }

  /** 0 is the whole run. */
  get recentTicks() {
    return Number(this.#span.value);
  }

  /** @param {Status} status */
  show({ world, details }) {
    if (world) {
      this.#world = world;
      byId("life").hidden = !world.life;
    }
    if (!this.#world?.life || !details) return;
    const { life, palette } = this.#world;
    const { history } = details;
    const [living, food] = [history.series.slice(0, -1), history.series[life.species.length]];
    const colors = life.species.map((it) => cssColor(it.color));
    const foodColor = cssColor(palette.food.color);
    const hasFood = food.highs.some((it) => it > 0);
    byId("populations").replaceChildren(
      ...life.species.flatMap((it, i) => entry(nameOf(it), whole(living[i].now), colors[i])),
      ...(hasFood ? entry("food", whole(food.now), foodColor) : []),
    );
    write(
      "nobody",
      living.every((it) => it.now === 0)
        ? "Nobody lives here now. You can drop some."
        : "With Look, click one to see what it senses, and follow it to its end.",
    );

    // Food has an axis of its own, since there may be far more of it.
    const [top, foodTop] = [topOf(living), topOf([food])];
    byId("bands", SVGSVGElement).replaceChildren(
      ...(hasFood ? [bandOf(history, food, foodTop, dimmed(foodColor))] : []),
      ...living.map((it, i) => bandOf(history, it, top, colors[i])),
    );
    write("chart-top", whole(top));
    write("chart-food-top", hasFood ? `food ${whole(foodTop)}` : "");
    tinted(byId("chart-food-top"), foodColor);
    write("chart-first", `tick ${whole(history.first)}`);
    write("chart-last", whole(history.last));
  }
}
