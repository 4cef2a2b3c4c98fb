// The value that the brush gives each field.

/** @import {Status} from "./frame.js" */
import { byId } from "./dom.js";

export class FieldBrush {
  #box = byId("field-value", HTMLInputElement);
  /** @type {Map<string, string>} Those that were typed or painted with. Any other is its scale's far end. */
  #kept = new Map();
  /** @type {string | undefined} */
  #name;
  /** @type {Status["field"]} */
  #shown;

  constructor() {
    this.#box.oninput = () => this.#keep();
  }

  /** @param {string | undefined} name Of the field that it paints, if any. */
  choose(name) {
    this.#name = name;
    byId("field-brush").hidden = name === undefined;
    this.#box.value = this.#kept.get(name ?? "") ?? "1";
    this.#suggest();
  }

  /** @param {Status} status */
  show({ field }) {
    this.#shown = field;
    this.#suggest();
  }

  #suggest() {
    const field = this.#shown;
    if (!field || field.name !== this.#name || this.#kept.has(field.name)) return;
    const end = field.marks[field.marks.length - 1] || field.marks[0];
    if (document.activeElement !== this.#box) this.#box.value = String(Number(end.toPrecision(6)));
  }

  /** NaN unless the box holds a number. */
  take() {
    this.#keep();
    return this.#box.valueAsNumber;
  }

  #keep() {
    this.#kept.set(this.#name ?? "", this.#box.value);
  }
}
