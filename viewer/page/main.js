// The page's table of contents. It knows no rule of the world: it draws what it is sent, and sends what is done.

import { Populations } from "./populations.js";
import { write } from "./dom.js";
import { Downloads } from "./downloads.js";
import { EnginePanel } from "./engine-panel.js";
import { FrameLoop } from "./frame-loop.js";
import { Input } from "./input.js";
import { OrganismCard } from "./organism-card.js";
import { Renderer } from "./renderer.js";
import { Toolbox } from "./toolbox.js";
import { Playback } from "./playback.js";
import { Worlds } from "./worlds.js";

const renderer = new Renderer();
const playback = new Playback();
const toolbox = new Toolbox(renderer.camera);
const card = new OrganismCard(renderer);
const input = new Input(renderer, toolbox, card);
const populations = new Populations();
const engine = new EnginePanel();
const parts = [playback, toolbox, card, input, populations, engine, new Worlds(), new Downloads(renderer)];

/** @type {Record<string, (() => void) | undefined>} */
const shortcuts = {
  ...input.shortcuts,
  " ": () => playback.toggle(),
  ".": () => playback.step(),
  escape: () => card.follow(undefined),
};

/** @param {KeyboardEvent} event Whether the control that has the focus needs this key itself. */
function isTaken({ target, key }) {
  const takers = `dialog *, select, [type=number]${key === " " ? ", button, summary, [type=checkbox]" : ""}`;
  return target instanceof Element && target.matches(takers);
}

document.addEventListener("keydown", (event) => {
  const shortcut = shortcuts[event.key.toLowerCase()];
  const isTheBrowsers = event.metaKey || event.ctrlKey !== event.altKey; // AltGr is both.
  if (!shortcut || isTheBrowsers || isTaken(event)) return;
  event.preventDefault();
  if (!event.repeat || event.key !== " ") shortcut();
});

// Or Space, meant to pause, would press the button that was last clicked: Restart, say.
document.addEventListener(
  "click",
  ({ target, detail }) => {
    const isByMouse = detail > 0;
    if (isByMouse && target instanceof Element) target.closest("button")?.blur();
  },
  { capture: true },
);

const request = () => ({
  ...renderer.camera.window,
  colorBy: populations.colorBy,
  showsAwake: engine.showsAwake,
  hover: input.hover,
  follow: card.id,
});

/** @param {ArrayBuffer} frame */
function show(frame) {
  const status = renderer.take(frame);
  for (const part of parts) part.show(status);
  renderer.draw();
  return status;
}

try {
  await new FrameLoop(request, show).run();
} catch (fault) {
  write("trouble", `This page has failed, while the world goes on. Reload it. (${String(fault)})`);
  throw fault;
}
