// Opening another world, and starting this one again.

/** @import {Status, World} from "./frame.js" */
import { byId, counted, make, write } from "./dom.js";
import { askForFile, command, notify } from "./api.js";

export class Worlds {
  #seed = byId("seed", HTMLInputElement);
  #question = byId("discard", HTMLDialogElement);
  /** @type {World | undefined} */
  #world;
  /** @type {Map<string, HTMLCanvasElement>} */
  #previews = new Map();
  /** @type {Promise<unknown>} They come one at a time, so that frames and commands still find a connection. */
  #lastPreview = Promise.resolve();

  constructor() {
    byId("choose-world").onclick = () => this.#offer();
    const form = byId("restart");
    form.onsubmit = (event) => {
      event.preventDefault();
      void this.#open({ builtIn: this.#world?.builtIn ?? "", seed: this.#seed.valueAsNumber });
    };
    // A seed that is typed stays only while the user is in the form. Safari gives a button no focus.
    byId("start-again").onmousedown = (event) => event.preventDefault();
    form.addEventListener("focusout", ({ relatedTarget }) => {
      if (!(relatedTarget instanceof Node && form.contains(relatedTarget))) this.#showSeed();
    });
    this.#seed.onkeydown = ({ key }) => void (key === "Escape" && this.#showSeed());
  }

  /** @param {Status} status */
  show({ world }) {
    if (!world) return;
    if (this.#world) notify(`This is ${world.name} with seed ${world.seed}, from its start.`);
    this.#world = world;
    this.#showSeed();
    this.#question.close();
    document.title = `${world.name} – Loam`;
    write("world-name", world.name);
  }

  #showSeed() {
    if (this.#world) this.#seed.valueAsNumber = this.#world.seed;
  }

  /**
   * The server counts the edits that would be lost, since other tabs make some too.
   * @param {{builtIn: string, seed?: number, discards?: number}} request
   */
  async #open(request) {
    byId("worlds", HTMLDialogElement).close();
    byId("world").focus({ preventScroll: true });
    const unsaved = Number(await command("open", request));
    if (unsaved === 0) return;
    write("discard-title", `Discard ${counted(unsaved, "edit")}?`);
    byId("discard-edits").onclick = () => void this.#open({ ...request, discards: unsaved });
    this.#question.showModal();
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
          onclick: () => this.#open({ builtIn }),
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
        const picture = await createImageBitmap(await askForFile("preview", { builtIn }));
        Object.assign(canvas, { width: picture.width, height: picture.height });
        canvas.getContext("2d")?.drawImage(picture, 0, 0);
      })
      .catch(() => this.#previews.delete(builtIn));
    return canvas;
  }
}
