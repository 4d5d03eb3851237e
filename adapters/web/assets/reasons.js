// @ts-check
// Why a task is listed, and what the owner has said of it.

import { el } from "./dom.js";

/** @param {string[]} reasons */
export const reasonList = (reasons) => reasons.length > 0 && el("ul", { class: "reasons" }, reasons.map((reason) => el("li", {}, reason)));

/** @param {import("./types.js").Decision | undefined} decision @param {string} told what stands above */
export const decisionNotes = (decision, told) => decision && [
  decision.approved && el("p", { class: "said good" }, "You approved it, and the next run lands it."),
  decision.rejected && el("p", { class: "said bad" }, `You rejected its last change: ${decision.rejected}`),
  !told.includes(decision.obstacle) && el("p", { class: "said warn" }, `A retry cannot help: ${decision.obstacle}`),
];
