// @ts-check
// Talks to kelix serve. URLs are relative, and so carry the token in the page's path.

import { problemText } from "./format.js";

/** @param {string} url @param {RequestInit} [options] */
async function request(url, options) {
  const response = await fetch(url, options).catch(() => {
    throw new Error("kelix serve does not answer");
  });
  const isJSON = response.headers.get("Content-Type") === "application/json";
  if (!response.ok) throw new Error(isJSON ? problemText(await response.json()) : await response.text());
  return response.json();
}

/** @param {string} id @param {string} began @returns {Promise<import("./types.js").Detail>} */
export const readTask = (id, began) => request(`task?${new URLSearchParams({ id, began })}`);

/** @param {string} id @returns {Promise<import("./types.js").Traced>} */
export const readRequirement = (id) => request(`requirement?${new URLSearchParams({ id })}`);

/** @param {string} action @param {import("./types.js").ActionRequest} body @returns {Promise<{message: string}>} */
export const post = (action, body) =>
  request(`actions/${action}`, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });

/**
 * Follows the server while the page is in view: a browser allows a host only a
 * few connections, which tabs in the background would use up.
 * @param {HTMLSelectElement} span says how far back the ranked view goes
 * @param {{connection(up: boolean): void, state(state: import("./types.js").State): void,
 *   lanes(lanes: import("./types.js").WorkerActivity[]): void, output(output: {step: number, text: string}): void}} on
 */
export function follow(span, on) {
  /** @type {EventSource | undefined} */
  let source;
  const connect = () => {
    source?.close();
    if (source && document.hidden) return;
    source = new EventSource(`events?since=${span.value}`);
    source.onopen = () => on.connection(true);
    source.onerror = () => on.connection(false);
    for (const name of /** @type {const} */ (["state", "lanes", "output"])) {
      source.addEventListener(name, (event) => on[name](JSON.parse(event.data)));
    }
  };
  document.addEventListener("visibilitychange", connect);
  span.addEventListener("change", connect);
  connect();
}
