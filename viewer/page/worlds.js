// Opening another world, and starting this one again.

/** @import {News, World} from "./frame.js" */
import { byId, make, write } from "./dom.js";
import { command } from "./link.js";

export class Worlds {
  #seed = byId("seed", HTMLInputElement);
  #builtIn = "";

  constructor() {
    byId("choose-world").onclick = () => byId("worlds", HTMLDialogElement).showModal();
    byId("restart").onsubmit = (event) => {
      event.preventDefault();
      void command("open", { builtIn: this.#builtIn, seed: this.#seed.valueAsNumber });
    };
  }

  /** @param {News} news */
  show({ world }) {
    if (!world) return;
    this.#builtIn = world.builtIn;
    this.#seed.valueAsNumber = world.seed;
    document.title = `${world.name} – Loam`;
    write("world-name", world.name);
    this.#offer(world);
  }

  /** @param {World} world */
  #offer({ catalogue, builtIn: current, words }) {
    const buttons = catalogue.map(({ builtIn, name, summary }) =>
      make(
        "button",
        {
          ariaCurrent: String(builtIn === current || builtIn === words),
          onclick: () => void command("open", { builtIn }),
        },
        make("strong", {}, name),
        make("span", { className: "hint" }, summary),
      ),
    );
    byId("catalogue").replaceChildren(...buttons);
  }
}
