// The organism that this page follows.

/** @import {Followed, Living, Status, Point, Sense, Species} from "./frame.js" */
/** @import {Renderer} from "./renderer.js" */
import { brief, byId, counted, cssColor, dot, entry, figure, whole, write } from "./dom.js";
import { hasLattice, nameOf } from "./frame.js";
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
  rule: "Died by its rules",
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
  /** @type {Point | undefined} Where it was when the view last kept up with it. */
  #keptAt;
  #run = 0;
  #timestep = 1;
  #hasLattice = false;
  #choices = 0; // An answer from the server counts only if the user has chosen nothing since.
  #keepsInView = byId("keep-in-view", HTMLInputElement);
  #renderer;

  /** @param {Renderer} renderer */
  constructor(renderer) {
    this.#renderer = renderer;
    byId("let-go").onclick = () => this.follow(undefined);
    byId("follow-hunter").onclick = () => this.follow(this.#last?.death?.hunter);
    this.#keepsInView.onchange = () => this.keepInView();
    byId("close-up").onclick = () => this.#closeUp();
  }

  /** @param {number | undefined} id */
  follow(id) {
    if (byId("card").contains(document.activeElement)) this.#renderer.canvas.focus({ preventScroll: true });
    if (id !== this.id) {
      this.#last = this.#keptAt = undefined;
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
   * Of a crowd or a lattice the page has only a picture, and asks the server.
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
      radius: Math.max(reach / camera.scale, this.#hasLattice ? Math.SQRT1_2 : 0), // To a cell's corner.
    });
    const id = answer ? Number(answer) : undefined;
    if (choice === this.#choices) this.follow(id);
  }

  /** In pixels, the one that is kept in view, if any. */
  get kept() {
    const living = this.#last?.living;
    if (!living || !this.#keepsInView.checked) return undefined;
    const { camera } = this.#renderer;
    return { pixel: camera.pixelOf(living.at), radius: this.#species[living.species].radius * camera.scale };
  }

  keepInView() {
    const place = this.#keepsInView.checked ? this.#last?.living?.at : undefined;
    if (place) this.#renderer.camera.keepInView(place, this.#keptAt ?? place);
    this.#keptAt = place;
  }

  stopKeepingInView() {
    this.#keepsInView.checked = false;
  }

  /** @param {Status} status */
  show({ world, run, followed, details }) {
    if (world) {
      this.#run = run;
      this.#timestep = world.timestep;
      this.#hasLattice = hasLattice(world);
      this.#species = world.life?.species ?? [];
      this.follow(undefined);
    }
    if (!followed || followed.id !== this.id) return;
    const isNew = !this.#last || Boolean(this.#last.living) !== Boolean(followed.living);
    this.#last = followed;
    if (isNew) this.#introduce(followed);
    if (followed.living && (isNew || details)) this.#list(followed.living);
    if (isNew && followed.living) byId("card").scrollIntoView({ block: "nearest" });
  }

  #closeUp() {
    const living = this.#last?.living;
    if (!living) return;
    const { camera } = this.#renderer;
    const { radius, unused } = this.#species[living.species];
    const reach = Math.max(unused.includes("sight") ? 0 : living.sight, 4 * radius);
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
    byId("tracking").hidden = !living;
    byId("energy").hidden = !living || Boolean(species?.unused.includes("energy"));
    byId("follow-hunter").hidden = death?.hunter === undefined;
    const killer = death?.hunter === undefined ? "" : ` by #${death.hunter}`;
    const fate = death
      ? `${fates[death.cause] ?? death.cause}${killer} at tick ${whole(death.tick)}.`
      : "It died before you could follow it.";
    write("fate", living ? "" : fate);
  }

  /** @param {Living} living */
  #list({ species, energy, age, generation, founder, parents = [], state = [], traits, senses }) {
    const { maxEnergy, maxAge, eats, flees, unused } = this.#species[species];
    /** @type {(name: string, value: string) => HTMLElement[]} */
    const ifUsed = (name, value) => (unused.includes(name) ? [] : entry(name.replace("_", " "), value));
    Object.assign(byId("energy", HTMLMeterElement), { max: maxEnergy, value: energy });
    this.#lastingFacts = [
      ...ifUsed("generation", whole(generation)),
      ...(parents.length === 0
        ? []
        : entry(parents.length === 1 ? "parent" : "parents", parents.map((it) => `#${it}`).join(" and "))),
      ...(founder === undefined ? [] : ifUsed("founder", `#${founder}`)),
      ...traits.flatMap(([name, value]) => ifUsed(name, brief(value))),
      ...(eats.length > 0 ? entry("eats", eats.join(", ")) : []),
      ...(flees.length > 0 ? entry("flees", flees.join(", ")) : []),
    ];
    byId("facts").replaceChildren(
      ...state.flatMap(({ name, value }) =>
        entry(name, typeof value === "number" ? figure(value) : String(value)),
      ),
      ...ifUsed("energy", `${brief(energy)} of ${brief(maxEnergy)}`),
      ...entry("age", `${brief(age)}${maxAge < 1e6 ? ` of ${brief(maxAge)}` : ""} time units`),
      ...entry("has lived", counted(Math.round(age / this.#timestep), "tick")),
      ...this.#lastingFacts,
      ...senses.flatMap((it) => entry(it.name, wordsFor(it), colorOfSense(it.name))),
    );
  }
}
