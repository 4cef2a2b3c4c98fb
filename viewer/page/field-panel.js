// The choice of the field on show, and what its colours mean.

/** @import {Status, World} from "./frame.js" */
import { byId, cssColor, cssTint } from "./dom.js";
import { labelsOf, showScale } from "./legend.js";
import { noteChange } from "./api.js";

export class FieldPanel {
  #choice = byId("field-choice", HTMLSelectElement);
  #isAlone = byId("field-alone", HTMLInputElement);
  /** @type {string | undefined} Empty for none. Until the user chooses, the server does. */
  #chosen;
  /** @type {string[]} */
  #colors = [];
  #shown = "";

  constructor() {
    this.#choice.onchange = () => this.choose(this.#choice.value);
    this.#isAlone.onchange = noteChange;
  }

  get request() {
    return { field: this.#chosen, isFieldAlone: this.#isAlone.checked };
  }

  /** @param {string} name */
  choose(name) {
    this.#chosen = this.#choice.value = name;
    noteChange();
  }

  /** @param {Status} status */
  show({ world, field }) {
    if (world) this.#enter(world);
    const name = this.#chosen ?? field?.name ?? "";
    if (this.#choice.value !== name) this.#choice.value = name;
    if (field?.tints) this.#colors = field.tints.map(cssTint);
    const shown = JSON.stringify(field ?? null);
    if (this.#shown === (this.#shown = shown)) return;
    byId("field-scale").hidden = this.#isAlone.disabled = !field;
    if (!field) return;
    const labels = labelsOf(field.marks);
    if (field.isOpenBelow) labels[0] = `≤ ${labels[0]}`;
    if (field.isOpenAbove) labels.push(`≥ ${labels.pop()}`);
    showScale("field-scale", this.#colors, labels);
  }

  /**
   * The user's choice stays if this world has that field.
   * @param {World} world
   */
  #enter({ fields, materials, life, palette }) {
    byId("field").hidden = fields.length === 0;
    byId("field-alone-label").hidden = materials.length === 0 && !life;
    byId("field-scale-colors").style.backgroundColor = cssColor(palette.background);
    if (!fields.includes(this.#chosen ?? "")) this.#chosen = undefined;
    this.#choice.replaceChildren(new Option("no field", ""), ...fields.map((it) => new Option(it, it)));
  }
}
