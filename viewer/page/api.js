// Requests to the server, and word of how they went. Addresses are relative, so each carries the page's token.

import { sentence, write } from "./dom.js";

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

/** Sends "change" whenever the page should not wait for its next frame, and "failure" when controls may show what is not so. */
export const changes = new EventTarget();
export const noteChange = () => changes.dispatchEvent(new Event("change"));

/**
 * Throws a Refusal, or a TypeError if there is no answer.
 * @param {string} request
 * @param {object} body
 */
export async function ask(request, body) {
  const headers = { "Content-Type": "application/json" };
  const response = await fetch(request, { method: "POST", headers, body: JSON.stringify(body) });
  if (!response.ok) throw new Refusal(response.status, await response.text());
  return response;
}

let noticeTimer = 0;

/** @param {string} text */
export function notify(text) {
  write("notice", text);
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => write("notice", ""), 5000);
}

/** @type {Promise<unknown>} */
let lastCommand = Promise.resolve();

/**
 * For what the user asked. Commands arrive in order. If one fails, the user is told, and the result is null.
 * @param {string} request
 * @param {object | (() => object)} body A function is called when its turn comes.
 * @returns {Promise<Blob | null>}
 */
export function command(request, body) {
  const result = lastCommand
    .then(async () => (await ask(request, typeof body === "function" ? body() : body)).blob())
    .catch((/** @type {unknown} */ failure) => {
      notify(failure instanceof Refusal ? sentence(failure.message) : "That did not reach Loam.");
      changes.dispatchEvent(new Event("failure"));
      return null;
    })
    .finally(noteChange);
  lastCommand = result;
  return result;
}
