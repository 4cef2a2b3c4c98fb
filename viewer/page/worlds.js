// Opening another world, and starting this one again.

/** @import {Status, World} from "./frame.js" */
import { byId, make, write } from "./dom.js";
import { ask, command, notify } from "./api.js";

export class Worlds {
  #seed = byId("seed", HTMLInputElement);
  /** @type {World | undefined} */
  #world;
  /** @type {Map<string, HTMLCanvasElement>} */
  #previews = new Map();
  /** @type {Promise<unknown>} They come one at a time, so that frames and commands still find a connection. */
  #lastPreview = Promise.resolve();

  constructor() {
    byId("choose-world").onclick = () => this.#offer();
    byId("restart").onsubmit = (event) => {
      event.preventDefault();
      this.#open(this.#world?.builtIn ?? "", this.#seed.valueAsNumber);
    };
  }

  /** @param {Status} status */
  show({ world }) {
    if (!world) return;
    if (this.#world) notify(`This is ${world.name} with seed ${world.seed}, from its start.`);
    this.#world = world;
    this.#seed.valueAsNumber = world.seed;
    document.title = `${world.name} – Loam`;
    write("world-name", world.name);
  }

  /**
   * @param {string} builtIn
   * @param {number} [seed]
   */
  #open(builtIn, seed) {
    byId("worlds", HTMLDialogElement).close();
    byId("world").focus({ preventScroll: true });
    void command("open", { builtIn, seed });
  }

  #offer() {
    if (!this.#world) return;
    const { catalogue, builtIn: current, words } = this.#world;
    /** @param {World["catalogue"][number]} entry */
    const cardOf = ({ builtIn, name, summary, hasPreview }) =>
      make(
        "button",
        {
          type: "button",
          ariaCurrent: String([current, words].includes(builtIn)),
          onclick: () => this.#open(builtIn),
        },
        hasPreview ? this.#previewOf(builtIn) : "",
        make("strong", {}, name),
        make("span", { className: "hint" }, summary),
      );
    byId("showpieces").replaceChildren(...catalogue.filter((it) => it.hasPreview).map(cardOf));
    byId("catalogue").replaceChildren(...catalogue.filter((it) => !it.hasPreview).map(cardOf));
    byId("worlds", HTMLDialogElement).showModal();
  }

  /** @param {string} builtIn */
  #previewOf(builtIn) {
    const known = this.#previews.get(builtIn);
    if (known) return known;
    const canvas = make("canvas", { ariaHidden: "true" });
    this.#previews.set(builtIn, canvas);
    this.#lastPreview = this.#lastPreview
      .then(async () => {
        const picture = await createImageBitmap(await (await ask("preview", { builtIn })).blob());
        Object.assign(canvas, { width: picture.width, height: picture.height });
        canvas.getContext("2d")?.drawImage(picture, 0, 0);
      })
      .catch(() => this.#previews.delete(builtIn));
    return canvas;
  }
}
