// @ts-check
// Says what came of pressing a button.

import { byId, el, update } from "./dom.js";

/** @param {string} text @param {boolean} failed */
export function announce(text, failed) {
  // The page behind an open dialog can be neither seen nor heard.
  const place = byId("dialog").hasAttribute("open") ? byId("dialog-toast") : byId("toast");
  const dismiss = el("button", { type: "button", "aria-label": "Dismiss", onclick: () => update(place) }, "✕");
  const note = el("p", { class: `banner ${failed ? "bad" : "good"}` }, el("span", {}, failed ? `Not done: ${text}` : text), dismiss);
  if (!failed) note.addEventListener("animationend", () => update(place));
  place.replaceChildren(note);
}

/** @param {unknown} error */
export const announceFailure = (error) => announce(error instanceof Error ? error.message : String(error), true);
