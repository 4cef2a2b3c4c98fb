// The page's table of contents. It knows no rule of the world: it draws what it is sent, and sends what is done.

import { Populations } from "./populations.js";
import { write } from "./dom.js";
import { Downloads } from "./downloads.js";
import { EnginePanel } from "./engine-panel.js";
import { FieldPanel } from "./field-panel.js";
import { FrameLoop } from "./frame-loop.js";
import { Input } from "./input.js";
import { Legend } from "./legend.js";
import { Measures } from "./measures.js";
import { OrganismCard } from "./organism-card.js";
import { Parameters } from "./parameters.js";
import { Renderer } from "./renderer.js";
import { listenFor } from "./shortcuts.js";
import { Toolbox } from "./toolbox.js";
import { Playback } from "./playback.js";
import { Worlds } from "./worlds.js";

const renderer = new Renderer();
const playback = new Playback();
const fieldPanel = new FieldPanel();
const toolbox = new Toolbox(renderer.camera, fieldPanel);
const card = new OrganismCard(renderer);
const input = new Input(renderer, toolbox, card);
const legend = new Legend();
const populations = new Populations();
const engine = new EnginePanel();
const parts = [
  playback,
  fieldPanel,
  toolbox,
  card,
  input,
  legend,
  populations,
  engine,
  new Measures(),
  new Parameters(),
  new Worlds(),
  new Downloads(renderer),
];

listenFor({
  ...input.shortcuts,
  " ": () => playback.toggle(),
  ".": () => playback.step(),
  escape: () => card.follow(undefined),
});

const request = () => ({
  ...renderer.camera.window,
  ...fieldPanel.request,
  colorBy: legend.colorBy,
  recentTicks: populations.recentTicks,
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

function showOutage() {
  input.showOutage();
  engine.showOutage();
}

try {
  await new FrameLoop(request, show, showOutage).run();
} catch (fault) {
  write("trouble", `This page has failed, while the world goes on. Reload it. (${String(fault)})`);
  throw fault;
}
