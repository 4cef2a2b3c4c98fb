// The organism that this page follows.

/** @import {Followed, Living, Status, Point, Sense, Species} from "./frame.js" */
/** @import {Renderer} from "./renderer.js" */
import { brief, byId, cssColor, dot, entry, whole, write } from "./dom.js";
import { nameOf } from "./frame.js";
import { command, noteChange } from "./api.js";
import { colorOfSense } from "./renderer.js";

/** @type {Record<string, string | undefined>} */
const fates = {
  starvation: "Starved",
  age: "Died of old age",
  hazard: "Died in something harmful",
  burial: "Buried",
  predation: "Caught",
  edit: "Erased",
};

/** @param {Sense} sense */
function wordsFor({ distance, bearing, count }) {
  if (distance === null) return "none in sight";
  const degrees = Math.round((Math.abs(bearing) * 180) / Math.PI);
  const side = degrees === 0 ? "ahead" : `${degrees}° ${bearing > 0 ? "left" : "right"}`;
  return `${count === undefined ? "" : `${whole(count)}, centred `}${brief(distance)} away, ${side}`;
}

export class OrganismCard {
  /** @type {number | undefined} */
  id;
  /** @type {Followed | undefined} */
  #last;
  /** @type {Species[]} */
  #species = [];
  /** @type {HTMLElement[]} Those that still hold once it has died. */
  #lastingFacts = [];
  #run = 0;
  #choices = 0; // An answer from the server counts only if the user has chosen nothing since.
  #keepsInView = byId("keep-in-view", HTMLInputElement);
  #renderer;

  /** @param {Renderer} renderer */
  constructor(renderer) {
    this.#renderer = renderer;
    byId("let-go").onclick = () => this.follow(undefined);
    byId("follow-hunter").onclick = () => this.follow(this.#last?.death?.hunter);
    byId("close-up").onclick = () => this.#closeUp();
  }

  /** @param {number | undefined} id */
  follow(id) {
    if (byId("card").contains(document.activeElement)) this.#renderer.canvas.focus({ preventScroll: true });
    if (id !== this.id) {
      this.#last = undefined;
      this.#lastingFacts = [];
      byId("card").hidden = true;
    }
    this.id = id;
    this.#choices++;
    this.#keepsInView.checked = true;
    byId("nobody").hidden = id !== undefined;
    noteChange();
  }

  /**
   * In a crowd the page has only specks, and asks the server.
   * @param {Point} pixel
   * @param {number} reach In pixels.
   */
  async followNearest(pixel, reach) {
    if (this.#species.length === 0) return;
    const { camera } = this.#renderer;
    const sprite = this.#renderer.spriteNear(pixel, reach);
    if (sprite) return this.follow(sprite.id);
    const choice = ++this.#choices;
    const answer = await command("nearest", {
      run: this.#run,
      at: camera.placeOf(pixel),
      radius: reach / camera.scale,
    });
    const id = answer?.size ? Number(await answer.text()) : undefined;
    if (choice === this.#choices) this.follow(id);
  }

  stopKeepingInView() {
    this.#keepsInView.checked = false;
  }

  /** @param {Status} status */
  show({ world, run, followed, details }) {
    if (world) {
      this.#run = run;
      this.#species = world.life?.species ?? [];
      this.follow(undefined);
    }
    if (!followed || followed.id !== this.id) return;
    const isNew = !this.#last || Boolean(this.#last.living) !== Boolean(followed.living);
    this.#last = followed;
    if (followed.living && this.#keepsInView.checked) this.#renderer.camera.keepInView(followed.living.at);
    if (isNew) this.#introduce(followed);
    if (followed.living && (isNew || details)) this.#list(followed.living);
    if (isNew && followed.living) byId("card").scrollIntoView({ block: "nearest" });
  }

  #closeUp() {
    const living = this.#last?.living;
    if (!living) return;
    const { camera } = this.#renderer;
    const reach = Math.max(living.sight, 4 * this.#species[living.species].radius);
    this.#keepsInView.checked = true;
    camera.moveTo(living.at, Math.min(camera.width, camera.height) / (8 * reach));
  }

  /** @param {Followed} followed */
  #introduce({ id, living, death }) {
    const index = (living ?? death)?.species;
    const species = index === undefined ? undefined : this.#species[index];
    const card = byId("card");
    byId("facts").replaceChildren(...this.#lastingFacts);
    card.hidden = false;

    byId("card-name").replaceChildren(
      species ? dot(cssColor(species.color)) : "",
      `${species ? nameOf(species) : "organism"} #${id}`,
    );
    byId("tracking").hidden = byId("energy").hidden = !living;
    byId("follow-hunter").hidden = death?.hunter === undefined;
    const killer = death?.hunter === undefined ? "" : ` by #${death.hunter}`;
    const fate = death
      ? `${fates[death.cause] ?? death.cause}${killer} at tick ${whole(death.tick)}.`
      : "It died before you could follow it.";
    write("fate", living ? "" : fate);
  }

  /** @param {Living} living */
  #list({ species, energy, age, generation, traits, senses }) {
    const { maxEnergy, maxAge, eats, flees } = this.#species[species];
    Object.assign(byId("energy", HTMLMeterElement), { max: maxEnergy, value: energy });
    this.#lastingFacts = [
      ...entry("generation", whole(generation)),
      ...traits.flatMap(([name, value]) => entry(name.replace("_", " "), brief(value))),
      ...(eats.length > 0 ? entry("eats", eats.join(", ")) : []),
      ...(flees.length > 0 ? entry("flees", flees.join(", ")) : []),
    ];
    byId("facts").replaceChildren(
      ...entry("energy", `${brief(energy)} of ${brief(maxEnergy)}`),
      ...entry("age", maxAge < 1e6 ? `${brief(age)} of ${brief(maxAge)}` : brief(age)),
      ...this.#lastingFacts,
      ...senses.flatMap((it) => entry(it.name, wordsFor(it), colorOfSense(it.name))),
    );
  }
}
