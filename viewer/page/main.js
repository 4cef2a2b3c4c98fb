// The page's table of contents. It knows no rule of the world: it draws what it is sent, and sends what is done.

import { Census } from "./census.js";
import { write } from "./dom.js";
import { Downloads } from "./downloads.js";
import { EnginePanel } from "./engine-panel.js";
import { Feed } from "./feed.js";
import { Hands } from "./hands.js";
import { OrganismCard } from "./organism-card.js";
import { Stage } from "./stage.js";
import { Toolbox } from "./toolbox.js";
import { Transport } from "./transport.js";
import { Worlds } from "./worlds.js";

const stage = new Stage();
const transport = new Transport();
const toolbox = new Toolbox(stage.camera);
const card = new OrganismCard(stage);
const hands = new Hands(stage, toolbox, card);
const census = new Census();
const engine = new EnginePanel();
const parts = [transport, toolbox, card, hands, census, engine, new Worlds(), new Downloads(stage)];

/** @type {Record<string, (() => void) | undefined>} */
const shortcuts = {
  ...hands.shortcuts,
  " ": () => transport.toggle(),
  ".": () => transport.step(),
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

const wish = () => ({
  ...stage.camera.window,
  colorBy: census.colorBy,
  showsAwake: engine.showsAwake,
  hover: hands.hover,
  follow: card.id,
});

/** @param {ArrayBuffer} frame */
function show(frame) {
  const news = stage.take(frame);
  for (const part of parts) part.show(news);
  stage.draw();
  return news;
}

try {
  await new Feed(wish, show).run();
} catch (fault) {
  write("trouble", `This page has failed, while the world goes on. Reload it. (${String(fault)})`);
  throw fault;
}
