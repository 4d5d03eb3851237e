// @ts-check
// What waits for the owner, each with what resolves it, and then what they have decided.

import { button, shownChanges } from "./actions.js";
import { controls, requestLink } from "./controls.js";
import { byId, el, update } from "./dom.js";
import { diffButton, foldedList, heading } from "./entries.js";
import { badge, empty, shownState } from "./format.js";
import { decisionNotes, reasonList } from "./reasons.js";

/** @import {Decision, OwnersEntry, Status, Task} from "./types.js" */

/** @param {OwnersEntry[]} entries @param {Status} status @param {Record<string, Decision>} decisions @param {string} flags */
export function showNeeds(entries, status, decisions, flags) {
  const tasks = new Map(status.tasks.map((task) => [task.id, task]));
  const listed = new Set(entries.map((entry) => entry.task));
  const others = status.tasks.filter((task) => !listed.has(task.id));
  const rows = [
    // The proposals have a row each, in place of their count.
    ...entries.filter(({ needs: [first] }) => first.command !== "kelix approve --list" || first.hint)
      .map((entry) => entryRow(entry, tasks.get(entry.task), decisions[entry.task], flags)),
    ...others.filter((task) => task.state === "proposed").map((task) => row(task.id, "proposed", [heading(task.id, task.title)], controls(task, ""))),
  ];
  const decided = others.filter((task) => decisions[task.id]?.approved || decisions[task.id]?.rejected).map((task) =>
    row(task.id, shownState(task, decisions[task.id]), [heading(task.id, task.title), ...(decisionNotes(decisions[task.id], "") ?? [])], []));
  update(byId("needs"),
    rows.length ? foldedList(rows, 8) : empty("Nothing waits for you."),
    decided.length > 0 && el("ul", { class: "decided", "data-key": "decided", "aria-label": "What you have decided" }, decided));
}

/** @param {string} key @param {string} state @param {import("./dom.js").Child[]} what @param {import("./dom.js").Child[]} buttons */
const row = (key, state, what, buttons) =>
  el("li", { class: "entry need", "data-key": key, tabindex: -1 }, badge(state), el("div", { class: "what" }, what), el("div", { class: "controls" }, buttons));

/** @param {OwnersEntry} entry @param {Task | undefined} task @param {Decision | undefined} decision @param {string} flags */
function entryRow(entry, task, decision, flags) {
  const buttons = buttonsFor(entry, task, decision);
  // An answer goes with the task's revision, so the question has to be the one read with that.
  const reasons = entry.reasons.map((reason, i) => (entry.needs[i]?.kind === "question" && task ? task.question : reason));
  const { hint } = entry.needs[0];
  // The buttons do what a hint says, unless that is to vouch for the work.
  const isForTerminal = entry.commands[0]?.startsWith("kelix verify") || !(task && (buttons.length || decision?.obstacle));
  const hasHint = hint && isForTerminal && !reasons[0].includes(hint);
  const commands = decision?.obstacle ? [] : entry.commands.filter(Boolean).map((command) => el("code", { class: "command" }, command + flags));
  return row(entry.task || entry.url || entry.commands.join(), kindOf(entry), [
    entry.task && heading(entry.task, entry.title), reasonList(reasons), hasHint && el("p", { class: "soft" }, hint),
    ...(decisionNotes(decision, reasons.join("\n")) ?? []),
  ], buttons.length ? buttons : commands);
}

/** @param {OwnersEntry} entry */
function kindOf({ needs: [first], url, state }) {
  return first.kind ?? (url ? "request" : first.command === "kelix resume" ? "stopped" : state || "plan");
}

/** @param {OwnersEntry} entry @param {Task | undefined} task @param {Decision | undefined} decision */
function buttonsFor({ needs, url, change }, task, decision) {
  const [first] = needs;
  const resume = button("Resume", "resume", {});
  if (first.kind === "review") return [button("Approve as it is", "approve", { task: first.task }), resume];
  if (first.command === "kelix resume") return [resume];
  const mustLook = decision?.must_look && shownChanges.get(task?.id) !== change;
  return [requestLink(url), task && change && diffButton(task.id), ...(task && !mustLook ? controls(task, change, decision) : [])].filter(Boolean);
}
