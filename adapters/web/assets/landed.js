// @ts-check
// What has landed, in the order that the server gives, with what it cost and whether the schedule is alive.

import { byId, el, update } from "./dom.js";
import { diffButton, foldedList, heading } from "./entries.js";
import { badge, concernBadge, cost, count, duration, empty, sign } from "./format.js";
import { reasonList } from "./reasons.js";
import { taskLink } from "./task.js";

/** @import {Entry, Ranking} from "./types.js" */

/** @param {Ranking} ranking */
export function showLanded({ to_read: toRead, clean, graded }) {
  update(byId("look"), toRead.length ? foldedList(toRead.map(rowToRead), 12) : empty("Nothing that landed gives a reason for a look."));
  // Without grades nothing is proved, however clean it is.
  update(byId("clean-title"), graded ? "Proved and clean" : "Landed, with no other reason for a look");
  update(byId("clean"), clean.length ? foldedList(clean.map(cleanRow), 12) : empty("Nothing in this span."));
}

/** @param {Entry} entry */
const rowToRead = ({ task, title, state, concerns, reasons }) =>
  el("li", { class: "entry", "data-key": task, tabindex: -1 },
    concerns.length ? concernBadge(concerns[0].kind) : badge(state), el("div", { class: "what" }, heading(task, title), reasonList(reasons)), el("div", { class: "controls" }, diffButton(task)));

/** @param {Entry} entry */
const cleanRow = ({ task, title, evidence }) =>
  el("li", { class: "clean good", "data-key": task },
    sign("verified"), taskLink(task), el("span", { class: "title", title }, title),
    evidence && el("small", {}, evidence.tests.length ? count(evidence.tests.length, "test") : evidence.grade));

/** @param {Ranking} ranking */
export function showSpend({ spend, schedule }) {
  const used = [cost(spend.cost_usd, spend.tokens), count(spend.calls, "call"), spend.agent_seconds >= 1 && `${duration(1000 * spend.agent_seconds)} of agents' time`];
  update(byId("spend"),
    el("p", {}, spend.calls ? used.filter(Boolean).join(" · ") : "No agent was called in this span."),
    el("p", { class: "soft" }, schedule.text ? [schedule.every_seconds > 0 && badge(schedule.overdue ? "overdue" : "scheduled"), ` ${schedule.text}`] : "No scheduled run has come in this clone."));
}
