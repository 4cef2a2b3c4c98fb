// The choice of a tool, and the edits that it sends.

/** @import {Camera} from "./camera.js" */
/** @import {News, Point, World} from "./frame.js" */
import { brief, byId, cssColor, dot, make, makeSvg, sentence, tinted, write } from "./dom.js";
import { nameOf } from "./frame.js";
import { command, notify } from "./link.js";

/** @typedef {{tool: "look" | "paint" | "erase" | "food" | "organisms", name?: string}} Tool */

/** @param {string} path */
function icon(path) {
  const svg = makeSvg("svg", { viewBox: "0 0 16 16", "aria-hidden": "true" });
  svg.append(makeSvg("path", { d: path }));
  return svg;
}

/** @param {number} number So that a file of edits is short, and can be read. */
const tidy = (number) => Number(number.toPrecision(8));

export class Toolbox {
  /** @type {Tool} */
  #chosen = { tool: "look" };
  #brush = byId("brush", HTMLInputElement);
  #run = 0;
  #unit = "";
  /** @type {object[]} */
  #unsent = [];
  #isSending = false;
  #camera;

  /** @param {Camera} camera */
  constructor(camera) {
    this.#camera = camera;
    this.#brush.addEventListener("input", () => this.#showSize());
  }

  get looks() {
    return this.#chosen.tool === "look";
  }

  /** Whether it draws a line, as opposed to dropping things along one. */
  get strokes() {
    return this.#chosen.tool === "paint" || this.#chosen.tool === "erase";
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

  /** @param {News} news */
  show(news) {
    if (news.world) {
      this.#run = news.run;
      this.#unsent = [];
      this.#unit = news.world.materials.length > 0 ? " cells" : "";
      this.#offerToolsOf(news.world);
    }
    this.#showSize();
  }

  /**
   * @param {Point} from
   * @param {Point} at
   */
  use(from, at) {
    const radius = Number((this.radius / this.#camera.scale).toPrecision(3));
    const perDrop = this.#chosen.tool === "food" ? 4 : 12;
    const more = this.strokes ? { from: from.map(tidy) } : { count: Math.ceil(this.radius / perDrop) };
    this.#unsent.push({ ...this.#chosen, at: at.map(tidy), radius, ...more });
    if (!this.#isSending) void this.#send();
  }

  /** On a slow link, all that gathers while one request is under way goes with the next. */
  async #send() {
    const mostAtOnce = 200;
    this.#isSending = true;
    while (this.#unsent.length > 0) {
      const answer = await command("edit", { run: this.#run, edits: this.#unsent.splice(0, mostAtOnce) });
      if (answer?.size) notify(sentence(await answer.text()));
    }
    this.#isSending = false;
  }

  #showSize() {
    const across = (2 * this.radius) / this.#camera.scale;
    write(
      "brush-label",
      this.#unit && across < 2
        ? "1 cell"
        : `${brief(this.#unit ? Math.round(across) : across)}${this.#unit} across`,
    );
  }

  /** @param {World} world */
  #offerToolsOf({ materials, life }) {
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
      offer({ tool: "erase" }, "Erase", icon("M2 10l7-7 5 5-6 6H6zM6 6l5 5"), "Removes matter and organisms"),
    ];
    if (materials.length > 0) parts.push(make("h2", {}, "Paint"));
    for (const phase of ["powder", "liquid", "gas", "solid", "empty"]) {
      for (const { name, color } of materials.filter((it) => it.phase === phase)) {
        const swatch = tinted(make("span", { className: "swatch" }), cssColor(color));
        parts.push(offer({ tool: "paint", name }, name, swatch, `${name} (${phase})`));
      }
    }
    if (life) {
      const isEaten = life.species.some((it) => it.eats.includes("food"));
      parts.push(
        make("h2", {}, "Drop"),
        ...life.species.map((it) =>
          offer({ tool: "organisms", name: it.name }, nameOf(it), dot(cssColor(it.color))),
        ),
        offer(
          { tool: "food" },
          "food",
          dot(cssColor(life.foodColor)),
          isEaten ? "food" : "No species here eats it",
        ),
      );
    }
    byId("tools").replaceChildren(...parts);
  }

  /** @param {Tool} tool */
  #choose(tool) {
    this.#chosen = tool;
    byId("world").classList.toggle("looks", this.looks);
  }
}
