// @ts-check
// What can be done about a task, in its row and in its dialog.

import { button } from "./actions.js";
import { el } from "./dom.js";
import { replyForm } from "./reply_form.js";

/** @import {Decision, Task} from "./types.js" */

/**
 * @param {Task} task
 * @param {string} change the held change that the owner has been shown, or ""
 * @param {Decision} [decision]
 */
export function controls(task, change, decision) {
  const request = { task: task.id };
  const atRevision = { ...request, revision: task.revision };
  if (change) return [button("Approve", "approve", { ...request, change }, "primary"), replyForm("Reject", "reject", { ...request, change }, "Reason to reject")];
  if (task.question) return [replyForm("Answer", "answer", atRevision, "Your answer", "primary")];
  if (task.state === "proposed") return [button("Approve", "approve", atRevision)];
  if (decision?.obstacle) return [];
  if (task.state === "blocked") return [button("Retry", "retry", request), replyForm("Reply", "answer", atRevision, "Advice for a retry")];
  return task.state === "reverted" ? [button("Retry", "retry", request)] : [];
}

/** @param {Task} task one that has landed */
export const sendBackForm = (task) => replyForm("Send back", "reject", { task: task.id, commit: task.commit }, "What has to change");

/** The address is a forge's word, so only a web address becomes a link. @param {string | undefined} url */
export const requestLink = (url) => url && /^https?:\/\//i.test(url) && el("a", { href: url, target: "_blank", rel: "noreferrer" }, "Open the request");
