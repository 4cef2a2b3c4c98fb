// A slider and a box for each of the world's parameters. Their values belong to the server, so every tab shows the same.

/** @import {Status} from "./frame.js" */
import { byId, make } from "./dom.js";
import { command } from "./api.js";

const dragInterval = 200; // In milliseconds. Each value that is sent is an edit.

/** @param {number} first A slider has room for a few times that, but a share stays below 1. */
function rangeFor(first) {
  const size = Math.abs(first) || 0.4;
  const power = Math.floor(Math.log10(size));
  const round = ["1", "2", "5", "10", "20", "50"].map((it) => Number(`${it}e${power}`));
  const max = Math.min(round.find((it) => it >= 2.5 * size) ?? size, size < 1 ? 1 : Number.MAX_VALUE);
  const step = Number(`1e${Math.floor(Math.log10(max)) - 2}`);
  const isCount = Number.isInteger(first) && max >= 20;
  return {
    min: String(first < 0 ? -max : 0),
    max: String(max),
    step: String(isCount ? Math.max(step, 1) : step),
  };
}

class Control {
  #known;
  /** @type {number | undefined} What the user has set, until the server has answered. */
  #wish;
  #isQueued = false;
  #requests = 0;
  #timer = 0;
  #slider;
  #box;
  #send;

  /**
   * @param {string} name
   * @param {number} first
   * @param {(value: () => number) => Promise<void>} send It asks for the value when its turn comes.
   */
  constructor(name, first, send) {
    this.#known = first;
    this.#send = send;
    const slider = make("input", { type: "range", ariaLabel: name, ...rangeFor(first) });
    const box = make("input", { type: "number", step: "any", title: `It began at ${first}` });
    this.#slider = slider;
    this.#box = box;
    this.element = make("div", {}, make("label", { className: "row" }, make("span", {}, name), box), slider);
    slider.oninput = () => {
      this.#wishFor(slider.valueAsNumber);
      this.#timer ||= setTimeout(() => void this.#flush(), dragInterval);
    };
    slider.onchange = () => void this.#flush();
    box.onchange = () => {
      if (!Number.isFinite(box.valueAsNumber)) return this.#display();
      this.#wishFor(box.valueAsNumber);
      void this.#flush();
    };
    box.onkeydown = ({ key }) => void (key === "Escape" && this.#display());
    this.#display();
  }

  /** @param {number} value An unchanged one leaves alone what the user is typing. */
  learn(value) {
    if (value === this.#known) return;
    this.#known = value;
    if (this.#wish === undefined) this.#display();
  }

  /** @param {number} value */
  #wishFor(value) {
    this.#wish = value;
    this.#display();
  }

  #display() {
    this.#box.value = this.#slider.value = String(this.#wish ?? this.#known);
  }

  async #flush() {
    clearTimeout(this.#timer);
    this.#timer = 0;
    if (this.#wish === undefined || this.#isQueued) return;
    this.#isQueued = true;
    const request = ++this.#requests;
    await this.#send(() => {
      this.#isQueued = false;
      return this.#wish ?? this.#known;
    });
    if (request !== this.#requests) return;
    this.#isQueued = false; // Its turn may never have come.
    if (this.#timer) return;
    const wasGranted = this.#wish === this.#known;
    this.#wish = undefined;
    if (!wasGranted) this.#display();
  }
}

export class Parameters {
  /** @type {Control[]} */
  #controls = [];
  /** Of the newest word of the server. A frame may arrive after a later answer. */
  #revision = 0;
  #run = 0;

  /** @param {Status} status */
  show(status) {
    const { world, run } = status;
    if (world) {
      this.#run = run;
      this.#controls = world.params.map(
        ({ name, first }) => new Control(name, first, (value) => this.#set(run, name, value)),
      );
      byId("parameters").hidden = world.params.length === 0;
      byId("sliders").replaceChildren(...this.#controls.map((it) => it.element));
    }
    this.#learn(status);
  }

  /**
   * @param {number} run
   * @param {string} name
   * @param {() => number} value
   */
  async #set(run, name, value) {
    const answer = await command("parameter", () => ({
      run,
      edit: { tool: "parameter", name, value: value() },
    }));
    if (answer) this.#learn(JSON.parse(answer));
  }

  /** @param {Pick<Status, "run" | "revision" | "params">} word */
  #learn({ run, revision, params = [] }) {
    if (run !== this.#run || revision < this.#revision) return;
    this.#revision = revision;
    params.forEach((value, i) => this.#controls[i].learn(value));
  }
}
