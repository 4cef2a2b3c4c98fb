// The world's measures, now and over time. Each has a plot of its own, since their sizes have nothing in common.

/** @import {Series, Status, World} from "./frame.js" */
/** @import {Axis} from "./plot.js" */
import { byId, entry, figure, make, makeSvg } from "./dom.js";
import { bandsOf, roundedUp } from "./plot.js";

// None is a boolean's, which would seem to belong to it.
const colors = ["#ff7ab8", "#5fd9c4", "#b79cff", "#d6e35f"];

/**
 * @param {Series} series
 * @returns {Axis} It holds 0, so that noise looks no larger than it is.
 */
function axisOf({ lows, highs }) {
  const [bottom, top] = [Math.min(0, ...lows.map(Number)), Math.max(0, ...highs.map(Number))];
  return bottom === top ? [0, 1] : [-roundedUp(-bottom), roundedUp(top)];
}

/**
 * @param {World["measures"][number]} measure
 * @param {number} index
 */
function rowOf({ name, expression }, index) {
  const color = colors[index % colors.length];
  const [term, value] = entry(name, "", color);
  term.title = expression;
  const bands = makeSvg("svg", {
    viewBox: "0 0 1000 100",
    preserveAspectRatio: "none",
    role: "img",
    "aria-label": `${name} over time`,
  });
  const scale = make("span", {});
  const element = make(
    "div",
    { className: "plot" },
    make("dl", {}, term, value),
    make("div", { className: "chart" }, bands, scale),
  );
  return { element, color, value, bands, scale };
}

export class Measures {
  /** @type {ReturnType<rowOf>[]} */
  #rows = [];

  /** @param {Status} status */
  show({ world, details }) {
    if (world) {
      this.#rows = world.measures.map(rowOf);
      byId("measures").replaceChildren(...this.#rows.map((it) => it.element));
      byId("plots").style.setProperty("--measures", String(this.#rows.length));
    }
    if (!details) return;
    const { ticks, series } = details.measures;
    const time = { ...details.populations, ticks }; // The last ticks may not have been measured yet.
    this.#rows.forEach(({ color, value, bands, scale }, i) => {
      const { now } = series[i];
      const axis = axisOf(series[i]);
      value.textContent = now === null ? "–" : figure(now);
      scale.textContent = axis[0] === 0 ? figure(axis[1]) : axis.map(figure).join(" to ");
      bands.replaceChildren(...bandsOf(time, series[i], axis, color));
    });
  }
}
