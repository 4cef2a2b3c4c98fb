// What the plots share: an axis of round numbers, and bands.

/** @import {History, Series} from "./frame.js" */
import { makeSvg, tinted } from "./dom.js";

/** @typedef {[bottom: number, top: number]} Axis */

/** @param {number} size Gives a round number that is no less. */
export function roundedUp(size) {
  const unit = 10 ** Math.floor(Math.log10(size));
  return unit > 0 ? Math.min(Math.ceil((size / unit) * 2 - 1e-9) * (unit / 2), Number.MAX_VALUE) : size;
}

/**
 * Along the highs and back along the lows. Where they are equal it is a line, and where they are null it has a gap.
 * @param {Pick<History, "first" | "last" | "ticks">} time
 * @param {Series} series
 * @param {Axis} axis
 * @param {string} color
 */
export function bandsOf({ first, last, ticks }, { lows, highs }, [bottom, top], color) {
  /** @type {(value: number | null, span: number) => string} */
  const point = (value, span) => {
    const x = span === ticks.length - 1 ? 1 : Math.max(ticks[span] - first, 0) / (last - first || 1);
    const y = ((value ?? 0) / 2 - bottom / 2) / (top / 2 - bottom / 2); // Halves cannot overflow.
    return `${(1000 * x).toFixed(1)},${(100 - 100 * y).toFixed(1)}`;
  };
  /** @type {number[][]} */
  const stretches = [];
  lows.forEach((low, span) => {
    if (low === null) return;
    if (span === 0 || lows[span - 1] === null) stretches.push([]);
    stretches[stretches.length - 1].push(span);
  });
  return stretches.map((spans) => {
    const points = [
      ...spans.map((it) => point(highs[it], it)),
      ...spans.map((it) => point(lows[it], it)).reverse(),
    ];
    return tinted(makeSvg("polygon", { points: points.join(" ") }), color);
  });
}
