// @ts-check
// Sends what the owner decides.

import { closeDialog, isDialogOpen } from "./dialog.js";
import { el } from "./dom.js";
import { post } from "./server.js";
import { announce, announceFailure } from "./toast.js";

/** @import {ActionRequest} from "./types.js" */

/**
 * The held change whose diff was shown last, by task. As on the command line,
 * a decision is about that one, even if another has taken its place.
 * @type {Map<string | undefined, string>}
 */
export const shownChanges = new Map();
/** @type {Set<string | undefined>} the tasks with an action on its way */
const pending = new Set();

/** Reports whether it was done. @param {string} action @param {ActionRequest} request */
export async function send(action, request) {
  if (pending.has(request.task)) return false;
  const isFromDialog = isDialogOpen();
  pending.add(request.task);
  document.body.classList.add("sending");
  try {
    const { message } = await post(action, { ...request, change: request.change && (shownChanges.get(request.task) ?? request.change) });
    shownChanges.delete(request.task);
    if (isFromDialog) closeDialog();
    announce(message, false);
    return true;
  } catch (error) {
    announceFailure(error);
    return false;
  } finally {
    pending.delete(request.task);
    document.body.classList.toggle("sending", pending.size > 0);
  }
}

/** @param {string} label @param {string} action @param {ActionRequest} request @param {string} [style] */
export const button = (label, action, request, style) => el("button", {
  type: "button", class: style, "data-action": action, "aria-label": request.task && `${label} ${request.task}`, onclick: () => send(action, request),
}, label);
