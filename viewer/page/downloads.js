// A picture, a checkpoint and the edits. The browser saves them, so no request names a file.

/** @import {Status} from "./frame.js" */
/** @import {Renderer} from "./renderer.js" */
import { byId, counted, make, whole, write } from "./dom.js";
import { askForFile, command, report } from "./api.js";

/** @typedef {{tick: number, hash?: string, edits: number}} Milestone A world that has failed has no hash. */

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
  /** How many edits the download holds that the note tells of. */
  #notedEdits = 0;

  /** @param {Renderer} renderer */
  constructor(renderer) {
    byId("save-picture").onclick = () => {
      const name = `${this.#stem}-tick${this.#tick}.png`;
      renderer.picture().toBlob((png) => save(png, name));
    };
    byId("save-checkpoint").onclick = () => void this.#saveCheckpoint();
    byId("save-edits").onclick = byId("save-edits-first").onclick = () => void this.#saveEdits();
  }

  /** @param {Status} status */
  show({ world, run, tick, edits }) {
    this.#tick = tick;
    write("edit-count", edits === 0 ? "" : counted(edits, "edit"));
    if (world || edits > this.#notedEdits) byId("replay").hidden = true;
    if (!world) return;
    this.#run = run;
    this.#words = world.words;
    // So that a shell needs no quotes.
    const plainName =
      world.name
        .replace(/(-seed\d+(-tick\d+-[0-9a-f]{8})?)?\.(toml|loam)$/i, "")
        .match(/[\p{L}\p{N}]+/gu)
        ?.join("-") ?? "world";
    this.#stem = `${plainName}-seed${world.seed}`;
  }

  /**
   * Once all that the user has done is there, the world pauses, so that the page shows the hash of the file.
   * @param {"checkpoint" | "edits"} request
   */
  async #fetch(request) {
    const [run, stem, words] = [this.#run, this.#stem, this.#words];
    const answer = await command("milestone", { run });
    if (!answer) return null;
    /** @type {Milestone} */
    const end = JSON.parse(answer);
    const file = await askForFile(request, { run, hash: end.hash }).catch(report);
    return file && { file, end, run, stem, words };
  }

  async #saveCheckpoint() {
    const fetched = await this.#fetch("checkpoint");
    if (!fetched) return;
    const { file, end, stem } = fetched;
    const name = `${stem}-tick${end.tick}-${end.hash?.slice(0, 8)}.loam`;
    save(file, name);
    this.#note(end, "This goes on from", `loam view ${name}`);
  }

  async #saveEdits() {
    const fetched = await this.#fetch("edits");
    if (!fetched) return;
    const { file, end, run, stem, words } = fetched;
    const name = `${stem}-${end.hash?.slice(0, 8) ?? `tick${end.tick}`}.json`;
    save(file, name);
    void command("downloaded", { run, edits: end.edits });
    this.#note(
      end,
      "This ends at",
      `loam run ${words} --edits ${name}${end.hash ? "" : ` --ticks ${end.tick}`}`,
    );
  }

  /**
   * @param {Milestone} end
   * @param {string} opening
   * @param {string} commandLine
   */
  #note({ tick, hash, edits }, opening, commandLine) {
    this.#notedEdits = edits;
    write(
      "replay-note",
      `${opening} tick ${whole(tick)}, ${hash ? `with the hash ${hash}` : "just before the failure"}:`,
    );
    write("replay-command", commandLine);
    byId("replay").hidden = false;
    byId("replay").scrollIntoView({ block: "nearest" });
  }
}
