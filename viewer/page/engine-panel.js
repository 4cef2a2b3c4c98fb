// How the engine works: its speed, awake chunks, hash and phases.

/** @import {Details, Status, Phase} from "./frame.js" */
import { brief, byId, duration, entry, make, tinted, whole, write } from "./dom.js";
import { noteChange } from "./api.js";

/** @param {Phase} phase */
const colorOf = (phase) => (phase.isParallel ? "var(--leaf)" : "var(--amber)");

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 }).format;

export class EnginePanel {
  #showsAwake = byId("show-awake", HTMLInputElement);
  #phaseTimes = byId("phase-times", HTMLDetailsElement);
  /** @type {Phase[]} */
  #phases = [];
  /** @type {number[]} When the frames of the last two seconds came. */
  #arrivals = [];

  constructor() {
    this.#phaseTimes.ontoggle = () => this.#showPhases();
    this.#showsAwake.onchange = noteChange;
  }

  get showsAwake() {
    return this.#showsAwake.checked;
  }

  /** @param {Status} status */
  show(status) {
    const now = performance.now();
    this.#arrivals = [...this.#arrivals.filter((it) => it > now - 2000), now];
    if (!status.details) return;
    const { hash, chunks, fieldChunks, threads, isPlaying } = status;
    write("sharing", isPlaying && threads > 1 && !status.isShared ? "(using 1)" : "");
    byId("chunks").hidden = !chunks;
    if (chunks) write("awake", `${whole(chunks.awake)} of ${whole(chunks.all)}`);
    byId("field-chunks").hidden = !fieldChunks;
    if (fieldChunks) write("awake-fields", `${whole(fieldChunks.awake)} of ${whole(fieldChunks.all)}`);
    write("hash", hash.value);
    write(
      "hash-tick",
      hash.isCurrent || isPlaying || status.failure ? `at tick ${whole(hash.tick)}` : "is being taken…",
    );
    byId("hash").classList.toggle("is-old", !hash.isCurrent && !isPlaying);
    const frames = this.#arrivals.length - 1;
    write(
      "frame-rate",
      isPlaying && frames > 0 ? brief(Math.round((10_000 * frames) / (now - this.#arrivals[0])) / 10) : "–",
    );
    this.#showSpeed(status.details.speed, isPlaying);
  }

  /** No frames come, so no speed is known. */
  showOutage() {
    write("frame-rate", "–");
    this.#showSpeed(null, false);
  }

  /**
   * @param {Details["speed"]} speed
   * @param {boolean} isPlaying
   */
  #showSpeed(speed, isPlaying) {
    write("rate", speed && isPlaying ? (speed.rate < 1e5 ? brief : compact)(speed.rate) : "–");
    write("tick-time", speed ? duration(speed.tickSeconds) : "–");
    this.#phases = speed?.phases ?? [];
    this.#showPhases();
  }

  #showPhases() {
    const phases = this.#phases;
    const total = phases.reduce((sum, it) => sum + it.seconds, 0);
    const longest = Math.max(...phases.map((it) => it.seconds));
    const slices = phases.map((phase) => {
      const slice = tinted(
        make("span", { title: `${phase.name}: ${duration(phase.seconds)}` }),
        colorOf(phase),
      );
      slice.style.width = `${(100 * phase.seconds) / total}%`;
      return slice;
    });
    byId("phase-strip").replaceChildren(...slices);
    if (!this.#phaseTimes.open) return;
    const rows = phases.flatMap((phase) => {
      const [name, time] = entry(phase.name, duration(phase.seconds));
      tinted(name, colorOf(phase)).style.setProperty("--share", `${(100 * phase.seconds) / longest}%`);
      return [name, time];
    });
    byId("phases").replaceChildren(...rows);
  }
}
