// The choice of a tool, and the edits that it sends.

/** @import {Camera} from "./camera.js" */
/** @import {FieldPanel} from "./field-panel.js" */
/** @import {Status, Point, World} from "./frame.js" */
import { brief, byId, cssColor, dot, make, makeSvg, sentence, tinted, whole, write } from "./dom.js";
import { FieldBrush } from "./field-brush.js";
import { hasCells, hasLattice, nameOf } from "./frame.js";
import { command, notify } from "./api.js";

/** @typedef {{tool: "look" | "paint" | "erase" | "food" | "organisms" | "field", name?: string}} Tool */

/** @param {string} path */
function icon(path) {
  const svg = makeSvg("svg", { viewBox: "0 0 16 16", "aria-hidden": "true" });
  svg.append(makeSvg("path", { d: path }));
  return svg;
}

/** @param {number} color */
const swatch = (color) => tinted(make("span", { className: "swatch" }), cssColor(color));

/** @param {number} number So that a file of edits is short, and can be read. */
const tidy = (number) => Number(number.toPrecision(8));

export class Toolbox {
  /** @type {Tool} */
  #chosen = { tool: "look" };
  #brush = byId("brush", HTMLInputElement);
  #run = 0;
  #worldSize = [0, 0];
  #unit = "";
  #isFoodEaten = false;
  /** @type {object[] | undefined} Of the request that waits for its turn. */
  #unsent;
  #fieldBrush = new FieldBrush();
  #camera;
  #fieldPanel;

  /**
   * @param {Camera} camera
   * @param {FieldPanel} fieldPanel
   */
  constructor(camera, fieldPanel) {
    this.#fieldPanel = fieldPanel;
    this.#camera = camera;
    this.#brush.addEventListener("input", () => this.#showSize());
  }

  get looks() {
    return this.#chosen.tool === "look";
  }

  /** Whether it draws a line, as opposed to dropping things along one. */
  get strokes() {
    return ["paint", "erase", "field"].includes(this.#chosen.tool);
  }

  /** In pixels. */
  get radius() {
    return this.#brush.valueAsNumber;
  }

  /** @param {number} direction */
  resize(direction) {
    this.#brush.valueAsNumber += direction * Math.ceil(this.radius / 6);
    this.#showSize();
  }

  /** @param {Status} status */
  show(status) {
    if (status.world) {
      this.#run = status.run;
      this.#unsent = undefined;
      this.#worldSize = [status.world.width, status.world.height];
      this.#unit = hasCells(status.world) || hasLattice(status.world) ? "cells" : "units";
      this.#offerToolsOf(status.world);
    }
    this.#fieldBrush.show(status);
    this.#showSize();
  }

  /**
   * @param {Point} from
   * @param {Point} at
   */
  use(from, at) {
    const radius = Number((this.radius / this.#camera.scale).toPrecision(3));
    const isOutside = this.#worldSize.some(
      (side, axis) =>
        Math.max(from[axis], at[axis]) < -radius || Math.min(from[axis], at[axis]) > side + radius,
    );
    if (isOutside) return;
    const value = this.#chosen.tool === "field" ? this.#fieldBrush.take() : undefined;
    if (Number.isNaN(value)) return notify("Type the number to paint under Value.");
    const perDrop = this.#chosen.tool === "food" ? 4 : 12;
    const more = this.strokes ? { from: from.map(tidy) } : { count: Math.ceil(this.radius / perDrop) };
    void this.#send({ ...this.#chosen, value, at: at.map(tidy), radius, ...more });
  }

  /** @param {object} edit On a slow link, all that gather while one request is under way go with the next. */
  async #send(edit) {
    const mostAtOnce = 100;
    if (this.#unsent && this.#unsent.length < mostAtOnce) {
      this.#unsent.push(edit);
      return;
    }
    const edits = (this.#unsent = [edit]);
    const run = this.#run;
    const close = () => {
      if (this.#unsent === edits) this.#unsent = undefined;
      return { run, edits };
    };
    const answer = await command("edit", close);
    close(); // Its turn may never have come.
    if (answer) notify(sentence(answer));
  }

  #showSize() {
    const across = (2 * this.radius) / this.#camera.scale;
    const isOneCell = this.#unit === "cells" && across < 2;
    write("brush-label", isOneCell ? "1 cell" : `${(across < 2 ? brief : whole)(across)} ${this.#unit} wide`);
  }

  /** @param {World} world */
  #offerToolsOf({ materials, fields, life, palette }) {
    const earlier = JSON.stringify(this.#chosen);
    /**
     * @param {Tool} tool
     * @param {string} label
     * @param {Element} sign
     */
    const offer = (tool, label, sign, title = label) => {
      const radio = make("input", { type: "radio", name: "tool", onchange: () => this.#choose(tool) });
      if (tool.tool === "look" || JSON.stringify(tool) === earlier) {
        radio.defaultChecked = true;
        this.#choose(tool);
      }
      return make("label", { title }, radio, sign, make("span", {}, label));
    };
    /** @type {HTMLElement[]} */
    const parts = [
      make("h2", {}, "Tools"),
      offer({ tool: "look" }, "Look", icon("M3 2l10 5-4.5 1.5L7 13z"), "Drag to pan, and click an organism"),
      offer({ tool: "erase" }, "Erase", icon("M2 10l7-7 5 5-6 6H6zM6 6l5 5"), "Removes all that is there"),
    ];
    if (materials.length > 0) parts.push(make("h2", {}, "Paint"));
    for (const phase of ["powder", "liquid", "gas", "solid", "empty"]) {
      for (const { name, color } of materials.filter((it) => it.phase === phase)) {
        parts.push(offer({ tool: "paint", name }, name, swatch(color), `${name} (${phase})`));
      }
    }
    if (fields.length > 0) parts.push(make("h2", {}, "Paint a field"));
    for (const name of fields) parts.push(offer({ tool: "field", name }, name, swatch(palette.fieldBrush)));
    if (life) {
      this.#isFoodEaten = life.species.some((it) => it.eats.includes("food"));
      parts.push(
        make("h2", {}, "Drop"),
        ...life.species.map((it) =>
          offer({ tool: "organisms", name: it.name }, nameOf(it), dot(cssColor(it.color))),
        ),
      );
      if (life.offersFood) parts.push(offer({ tool: "food" }, "food", dot(cssColor(palette.food.color))));
    }
    byId("tools").replaceChildren(...parts);
  }

  /** @param {Tool} tool */
  #choose(tool) {
    this.#chosen = tool;
    const field = tool.tool === "field" ? tool.name : undefined;
    this.#fieldBrush.choose(field);
    if (field) this.#fieldPanel.choose(field);
    if (tool.tool === "food" && !this.#isFoodEaten) notify("No species in this world eats food.");
    byId("world").classList.toggle("looks", this.looks);
  }
}
