// @ts-check
// The buttons that steer, and what came of pressing one.

import { byId, el, update } from "./dom.js";
import { post } from "./server.js";

/** @import {ActionRequest, Task} from "./types.js" */

/**
 * The held change whose diff was shown last, by task. As on the command line,
 * a decision is about that one, even if another has taken its place.
 * @type {Map<string | undefined, string>}
 */
export const shownChanges = new Map();
/** @type {Set<string>} what is on its way, so that a double click acts once */
const pending = new Set();

/** @param {string} text @param {boolean} failed */
export function announce(text, failed) {
  // The page behind an open dialog can be neither seen nor heard.
  const place = byId("task").hasAttribute("open") ? byId("task-toast") : byId("toast");
  const dismiss = el("button", { type: "button", "aria-label": "Dismiss", onclick: () => update(place) }, "✕");
  const note = el("p", { class: `banner ${failed ? "bad" : "good"}` }, el("span", {}, failed ? `Not done: ${text}` : text), dismiss);
  if (!failed) note.addEventListener("animationend", () => note.remove());
  place.replaceChildren(note);
}

/** @param {string} action @param {ActionRequest} request */
async function send(action, request) {
  const key = `${action} ${request.task}`;
  if (pending.has(key)) return false;
  pending.add(key);
  document.body.classList.add("sending");
  try {
    const { message } = await post(action, { ...request, change: request.change && (shownChanges.get(request.task) ?? request.change) });
    shownChanges.delete(request.task);
    /** @type {HTMLDialogElement} */ (byId("task")).close();
    announce(message, false);
    return true;
  } catch (error) {
    announce(error instanceof Error ? error.message : String(error), true);
    return false;
  } finally {
    pending.delete(key);
    document.body.classList.toggle("sending", pending.size > 0);
  }
}

/** @param {string} label @param {string} action @param {ActionRequest} request @param {string} [style] */
export const button = (label, action, request, style) =>
  el("button", { type: "button", class: style, "aria-label": request.task && `${label} ${request.task}`, onclick: () => send(action, request) }, label);

/** @param {string} label @param {string} action @param {ActionRequest} request @param {string} prompt @param {string} [style] */
function form(label, action, request, prompt, style) {
  /** @param {Event} event */
  const onsubmit = async (event) => {
    event.preventDefault();
    const fields = /** @type {HTMLFormElement} */ (event.target);
    if (await send(action, { ...request, text: String(new FormData(fields).get("text")) })) fields.reset();
  };
  return el("form", { "data-key": action, onsubmit },
    el("input", { name: "text", required: true, autocomplete: "off", placeholder: prompt, "aria-label": `${prompt} (${request.task})` }),
    el("button", { class: style, "aria-label": `${label} ${request.task}` }, label));
}

/**
 * Returns what can be done about a task.
 * @param {Task} task
 * @param {string} change the held change that the owner has been shown, or ""
 */
export function controls(task, change) {
  const request = { task: task.id };
  if (change) return [button("Approve", "approve", { ...request, change }, "primary"), form("Reject", "reject", { ...request, change }, "Reason to reject")];
  if (task.question) return [form("Answer", "answer", request, "Your answer", "primary")];
  if (task.state === "proposed") return [button("Approve", "approve", request)];
  return ["blocked", "reverted"].includes(task.state) ? [button("Retry", "retry", request)] : [];
}
