// The populations and the food, now and over time, and the axis of time that the measures share.

/** @import {Series, Status, World} from "./frame.js" */
import { byId, cssColor, entry, tinted, whole, write } from "./dom.js";
import { nameOf } from "./frame.js";
import { noteChange } from "./api.js";
import { bandsOf, roundedUp } from "./plot.js";

/** @param {string} color */
const dimmed = (color) => `color-mix(in srgb, ${color} 55%, var(--panel))`;

/** @param {Series[]} series Gives a round number that none of them exceeds. */
const topOf = (series) =>
  Math.ceil(roundedUp(Math.max(1, ...series.map((it) => Math.max(...it.highs.map(Number))))));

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
      byId("plots").hidden = !world.life && world.measures.length === 0;
    }
    if (!details) return;
    const history = details.populations;
    write("chart-first", `tick ${whole(history.first)}`);
    write("chart-last", whole(history.last));
    if (!this.#world?.life) return;
    const { life, palette } = this.#world;
    const [living, food] = [history.series.slice(0, -1), history.series[life.species.length]];
    const colors = life.species.map((it) => cssColor(it.color));
    const foodColor = cssColor(palette.food.color);
    const hasFood = food.highs.some(Boolean);
    byId("populations").replaceChildren(
      ...life.species.flatMap((it, i) => entry(nameOf(it), whole(living[i].now ?? 0), colors[i])),
      ...(hasFood ? entry("food", whole(food.now ?? 0), foodColor) : []),
    );
    write(
      "nobody",
      living.every((it) => it.now === 0)
        ? "Nobody lives here now. You can drop some."
        : "With Look, click one to see what it holds and senses, and follow it to its end.",
    );

    // Food has an axis of its own, since there may be far more of it.
    const [top, foodTop] = [topOf(living), topOf([food])];
    byId("bands", SVGSVGElement).replaceChildren(
      ...(hasFood ? bandsOf(history, food, [0, foodTop], dimmed(foodColor)) : []),
      ...living.flatMap((it, i) => bandsOf(history, it, [0, top], colors[i])),
    );
    write("chart-top", whole(top));
    write("chart-food-top", hasFood ? `food ${whole(foodTop)}` : "");
    tinted(byId("chart-food-top"), foodColor);
  }
}
