// The keys that work all over the page, unless a control needs them.

import { openDialog } from "./dom.js";

const takersOfSpace = "button, summary, select, [type=checkbox]";

/** @param {Record<string, (() => void) | undefined>} shortcuts By the key's name, in lower case. */
export function listenFor(shortcuts) {
  // A control keeps the focus after a click, but only one who has come by Tab means to work it by keys.
  let wasClicked = false;
  document.addEventListener("pointerdown", () => (wasClicked = true), { capture: true });

  /** @type {(target: Element, key: string) => boolean} */
  const isTakenBy = (target, key) =>
    (key !== " " && target.matches("[type=number]")) ||
    (!wasClicked && target.matches(key === " " ? takersOfSpace : "select"));

  document.addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (key === "Tab") wasClicked = false;
    const shortcut = shortcuts[key.toLowerCase()];
    const isTheBrowsers = event.metaKey || event.ctrlKey !== event.altKey; // AltGr is both.
    if (!shortcut || isTheBrowsers || openDialog() || !(target instanceof HTMLElement)) return;
    if (isTakenBy(target, key)) return;
    event.preventDefault();
    if (key === " " && target.matches(takersOfSpace)) target.blur(); // Some act when the key comes up.
    if (!event.repeat || key !== " ") shortcut();
  });
}
