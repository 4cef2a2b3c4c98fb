// Tells the second half of a double click or tap, which pointer events do not. If the first half has opened or
// closed a dialog, the second would land on something that the user has not seen, and is dropped here.

import { distance } from "./camera.js";
import { openDialog } from "./dom.js";

const longestGap = 500; // In milliseconds.
const slack = { mouse: 5, finger: 24 }; // In pixels.

/** @type {{press: PointerEvent, dialog: Element | null} | undefined} */
let last;
let isSecond = false;
let isStray = false;

/** Of the latest press. */
export const isSecondClick = () => isSecond;

/** @param {PointerEvent} press */
function notePress(press) {
  const reach = press.pointerType === "touch" ? slack.finger : slack.mouse;
  isSecond =
    last !== undefined &&
    press.timeStamp - last.press.timeStamp < longestGap &&
    distance([press.clientX, press.clientY], [last.press.clientX, last.press.clientY]) < reach;
  const dialog = last && isSecond ? last.dialog : openDialog();
  isStray = dialog !== openDialog();
  last = { press, dialog };
  if (isStray) press.stopPropagation();
}

/** @param {MouseEvent} click */
function dropIfStray(click) {
  const isByKey = click.detail === 0;
  if (!isStray || isByKey) return;
  click.preventDefault();
  click.stopPropagation();
}

document.addEventListener("pointerdown", notePress, { capture: true });
document.addEventListener("click", dropIfStray, { capture: true });
