// A picture, a checkpoint and the edits. The browser saves them, so no request names a file.

/** @import {Status} from "./frame.js" */
/** @import {Renderer} from "./renderer.js" */
import { byId, make, whole, write } from "./dom.js";
import { command } from "./api.js";

/**
 * @param {Blob | null} content
 * @param {string} name
 */
function save(content, name) {
  if (!content) return;
  const href = URL.createObjectURL(content);
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export class Downloads {
  #run = 0;
  #tick = 0;
  #stem = "";
  #words = "";

  /** @param {Renderer} renderer */
  constructor(renderer) {
    byId("save-picture").onclick = () => {
      const name = `${this.#stem}-tick${this.#tick}.png`;
      renderer.picture().toBlob((png) => save(png, name));
    };
    byId("save-checkpoint").onclick = async () =>
      save(await command("checkpoint", { run: this.#run }), `${this.#stem}.loam`);
    byId("save-edits").onclick = () => void this.#saveEdits();
  }

  /** @param {Status} status */
  show({ world, run, tick, edits }) {
    this.#tick = tick;
    write("edit-count", edits === 0 ? "" : `${whole(edits)} edit${edits === 1 ? "" : "s"}`);
    if (!world) return;
    this.#run = run;
    this.#words = world.words;
    // So that a shell needs no quotes.
    const plainName =
      world.name
        .replace(/(-seed\d+)?\.(toml|loam)$/i, "")
        .match(/[\p{L}\p{N}]+/gu)
        ?.join("-") ?? "world";
    this.#stem = `${plainName}-seed${world.seed}`;
    byId("replay").hidden = true;
  }

  async #saveEdits() {
    const file = await command("edits", { run: this.#run });
    if (!file) return;
    /** @type {{end: {tick: number, hash: string}}} */
    const { end } = JSON.parse(await file.text());
    const name = `${this.#stem}-${end.hash.slice(0, 8)}.json`;
    save(file, name);
    write("replay-note", `This ends at tick ${whole(end.tick)}, in the hash that was shown there:`);
    write("replay-command", `loam run ${this.#words} --edits ${name}`);
    byId("replay").hidden = false;
    byId("replay").scrollIntoView({ block: "nearest" });
  }
}
