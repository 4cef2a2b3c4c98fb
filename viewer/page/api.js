// Requests to the server, and word of how they went. Addresses are relative, so each carries the page's token.

import { clamp } from "./camera.js";
import { sentence, writeMessage } from "./dom.js";

export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {string} reason
   */
  constructor(status, reason) {
    super(reason);
    this.status = status;
  }
}

/** Sends "change" whenever the page should not wait for its next frame. */
export const changes = new EventTarget();
export const noteChange = () => changes.dispatchEvent(new Event("change"));

// In milliseconds. Requests wait for the end of a tick, so patience grows in a world whose ticks are long.
const leastPatience = 8000;
const mostPatience = 60_000;
const patienceWithFiles = 300_000;
let patience = leastPatience;

const slowestLink = 10; // In bytes a millisecond.

/**
 * Throws a Refusal, or another error if no answer comes in time.
 * @template Answer
 * @param {string} request
 * @param {object} body
 * @param {(response: Response) => Promise<Answer>} read
 * @param {number} [wait] In milliseconds.
 */
export async function ask(request, body, read, wait = patience) {
  const start = performance.now();
  const controller = new AbortController();
  let timer = setTimeout(() => controller.abort(), wait);
  try {
    const response = await fetch(request, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(body),
      signal: controller.signal,
    });
    clearTimeout(timer);
    timer = setTimeout(
      () => controller.abort(),
      wait + Number(response.headers.get("Content-Length")) / slowestLink,
    );
    if (!response.ok) throw new Refusal(response.status, await response.text());
    return await read(response);
  } finally {
    clearTimeout(timer);
    patience = clamp(2 * (performance.now() - start), leastPatience, mostPatience);
  }
}

/**
 * For what takes the server a while to make.
 * @param {string} request
 * @param {object} body
 */
export const askForFile = (request, body) => ask(request, body, (it) => it.blob(), patienceWithFiles);

let noticeTimer = 0;

/** @param {string} text */
export function notify(text) {
  writeMessage("notice", text);
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => writeMessage("notice", ""), text.includes("\n") ? 20_000 : 5000);
}

/** @param {unknown} failure Of something that the user asked. */
export function report(failure) {
  notify(
    failure instanceof Refusal
      ? sentence(failure.message)
      : "Loam did not answer, and may not have done that.",
  );
  return null;
}

/** @type {Promise<unknown>} */
let lastCommand = Promise.resolve();
let unanswered = 0;

/**
 * For what the user asked. Commands arrive in order. If one fails, the user is told, and the result is null.
 * One that gets no answer takes those that wait behind it along, or they would happen long after their time.
 * @param {string} request
 * @param {object | (() => object)} body A function is called when its turn comes.
 * @returns {Promise<string | null>}
 */
export function command(request, body) {
  const unansweredBefore = unanswered;
  const send = () => ask(request, typeof body === "function" ? body() : body, (it) => it.text());
  const result = lastCommand
    .then(() => (unanswered === unansweredBefore ? send() : null))
    .catch((/** @type {unknown} */ failure) => {
      if (!(failure instanceof Refusal)) unanswered++;
      return report(failure);
    })
    .finally(noteChange);
  lastCommand = result;
  return result;
}
