// @ts-check
// The field for an answer or a reason. What is typed there outlasts its row, and stays
// tied to the question or the change that was shown when the owner began.

import { send } from "./actions.js";
import { el } from "./dom.js";

/** @import {ActionRequest} from "./types.js" */
/** @typedef {{text: string, about?: ActionRequest}} Draft */

/** @type {Map<string, Draft>} by action and task */
const drafts = new Map();

/** Unties a task's drafts, since the owner is looking at it anew. @param {string} task */
export function untieDrafts(task) {
  for (const draft of drafts.values()) if (draft.about?.task === task) draft.about = undefined;
}

/** @param {string} label @param {string} action @param {ActionRequest} request @param {string} prompt @param {string} [style] */
export function replyForm(label, action, request, prompt, style) {
  const key = `${action} ${request.task}`;
  const draft = drafts.get(key) ?? { text: "" };
  drafts.set(key, draft);
  if (!draft.text && document.activeElement?.getAttribute("data-draft") !== key) draft.about = undefined;
  const tie = () => void (draft.about ??= request);
  const onblur = () => void (draft.text || (draft.about = undefined));
  /** @param {Event} event */
  const oninput = (event) => {
    tie();
    setText(key, draft, /** @type {HTMLTextAreaElement} */ (event.target).value);
  };
  /** @param {Event} event */
  const onsubmit = async (event) => {
    event.preventDefault();
    const text = String(new FormData(/** @type {HTMLFormElement} */ (event.target)).get("text"));
    if (await send(action, { ...(draft.about ?? request), text })) setText(key, draft, "");
    draft.about = undefined; // a refusal has said what is new
  };
  const isStale = draft.about && JSON.stringify(draft.about) !== JSON.stringify(request);
  return el("form", { "data-key": action, onsubmit },
    el("textarea", {
      name: "text", rows: 1, required: true, placeholder: prompt, "aria-label": `${prompt} (${request.task})`, title: "Ctrl+Enter sends it",
      "data-draft": key, onfocus: tie, onblur, oninput, onkeydown: sendOnCtrlEnter,
    }, draft.text),
    el("button", { class: style, "data-action": action, "aria-label": `${label} ${request.task}` }, label),
    isStale && el("small", { class: "warn", role: "status" }, `${request.task} has changed since you began to type.`));
}

/** The list and the dialog may each have a field for the draft. @param {string} key @param {Draft} draft @param {string} text */
function setText(key, draft, text) {
  draft.text = text;
  for (const field of document.querySelectorAll("textarea")) if (field.dataset.draft === key && field.value !== text) field.value = text;
}

/** @param {Event} event */
function sendOnCtrlEnter(event) {
  if (!(event instanceof KeyboardEvent) || event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  /** @type {HTMLTextAreaElement} */ (event.target).form?.querySelector("button")?.click();
}
