// @ts-check
// Each phase's progress, and how far its requirements are covered.

import { byId, el, update } from "./dom.js";
import { badge, empty, tone } from "./format.js";
import { requirementLink } from "./requirement.js";
import { taskLink } from "./task.js";

/** @import {Phase, Status, Task} from "./types.js" */

/** @param {Status} status @param {Record<string, string>} texts */
export function showPhases(status, texts) {
  /** @type {Map<string, string[]>} */
  const covering = new Map();
  for (const task of status.tasks) {
    for (const id of task.reqs) covering.set(id, [...(covering.get(id) ?? []), task.id]);
  }
  const phases = status.phases.map((phase) =>
    el("details", { "data-key": `${phase.id} ${phase.state}`, open: phase.state === "active" },
      summary(phase, status.tasks.filter((task) => task.phase === phase.id)),
      phase.reqs.length ? el("ul", {}, phase.reqs.map((req) => requirement(req, texts[req.id], covering.get(req.id) ?? []))) : empty("It has no requirements.")));
  update(byId("phases"), phases.length ? phases : empty("There is no roadmap, so the tasks run in no phase."));
}

/** @param {Phase} phase @param {Task[]} tasks */
function summary(phase, tasks) {
  /** @param {{state: string}[]} things @param {string} state */
  const share = (things, state) => things.filter((thing) => thing.state === state).length;
  const parts = ["verified", "running", "held", "claimed", "blocked", "reverted"].map((state) =>
    el("i", { class: tone(state), style: `width: ${(100 * share(tasks, state)) / (tasks.length || 1)}%` }));
  return el("summary", {},
    el("span", { class: "name" }, el("code", {}, phase.id), " ", el("strong", {}, phase.title)),
    badge(phase.state),
    el("span", { class: "meter", "aria-hidden": "true" }, parts),
    el("small", {}, `${share(tasks, "verified")}/${tasks.length} tasks · ${share(phase.reqs, "verified")}/${phase.reqs.length} requirements`));
}

/** @param {Phase["reqs"][number]} req @param {string | undefined} text @param {string[]} tasks */
function requirement(req, text, tasks) {
  const most = 6;
  return el("li", { "data-key": req.id },
    el("p", {}, requirementLink(req.id), ` ${text ?? ""} `,
      tasks.slice(0, most).flatMap((id) => [taskLink(id), " "]),
      tasks.length > most && el("small", {}, `and ${tasks.length - most} more`)),
    badge(req.state === "verified" && req.evidence.grade === "proved" ? "proved" : req.state));
}
