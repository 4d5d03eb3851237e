// @ts-check
// What the lists of the first screen have in common.

import { el } from "./dom.js";
import { openTask, taskLink } from "./task.js";

/** @param {string} id @param {string} title */
export const heading = (id, title) => el("p", { class: "heading" }, taskLink(id), " ", el("strong", {}, title));

/** @param {string} id */
export const diffButton = (id) => el("button", { type: "button", "aria-label": `Diff of ${id}`, onclick: () => openTask(id) }, "Diff");

/** @param {Element[]} rows @param {number} shownAtOnce */
export const foldedList = (rows, shownAtOnce) => [
  el("ul", {}, rows.slice(0, shownAtOnce)),
  rows.length > shownAtOnce && el("details", { class: "more" }, el("summary", {}, `${rows.length - shownAtOnce} more`), el("ul", {}, rows.slice(shownAtOnce))),
];
