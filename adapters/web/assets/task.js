// @ts-check
// The dialog for one task: why to look at it, its evidence, diffs, attempts and output.

import { shownChanges } from "./actions.js";
import { readableOutput } from "./agent_output.js";
import { controls, requestLink, sendBackForm } from "./controls.js";
import { isShowing, openDialog } from "./dialog.js";
import { diffOf } from "./diff.js";
import { byId, el, update } from "./dom.js";
import { evidenceOf, listing } from "./evidence.js";
import { badge, cost, dateTime, duration, empty, link, shortHash, shownState } from "./format.js";
import { decisionNotes, reasonList } from "./reasons.js";
import { untieDrafts } from "./reply_form.js";
import { requirementLink } from "./requirement.js";
import { readTask } from "./server.js";

/** @import {Detail, Output, Task} from "./types.js" */

/** @type {Task[]} */
let tasks = [];
/** @type {?Task} as the dialog shows it */
let shown = null;
/** Keeps an update from reusing diffs, which draw their own lines. */
let drawings = 0;

/** @param {string} id */
export const taskLink = (id) => link(id, `Open ${id}`, () => openTask(id));

/**
 * An open dialog says that its task has changed, but never swaps a diff under the reader.
 * @param {Task[]} now
 */
export function setTasks(now) {
  tasks = now;
  if (!shown || !isShowing(`task ${shown.id}`)) return;
  const { id, state, change, revision } = shown;
  const task = tasks.find((task) => task.id === id);
  update(byId("dialog-stale"), (task?.state !== state || task.change !== change || task.revision !== revision) &&
    el("p", { class: "banner warn" }, `${id} has changed since you opened it.`, el("button", { type: "button", onclick: () => openTask(id) }, "Look again")));
}

/**
 * @param {string} id
 * @param {{began?: string, commit?: string}} [at] when the attempt to show began, or the commit to go to
 */
export async function openTask(id, { began = "", commit } = {}) {
  await openDialog(readTask(id, began), (detail) => {
    shown = detail.task;
    if (detail.change) shownChanges.set(id, detail.change);
    untieDrafts(id);
    return contentOf(id, detail);
  });
  if (!commit) return;
  const diff = [...byId("dialog").querySelectorAll("div")].find(({ dataset }) => dataset.commit === commit);
  diff?.scrollIntoView();
  diff?.focus({ preventScroll: true });
}

/** @param {string} id @param {Detail} detail @returns {import("./dialog.js").Content} */
function contentOf(id, detail) {
  const { task, entry, decision, attempts, diffs, outputs, remark } = detail;
  const causes = causesOf(detail);
  const told = causes.join("\n");
  const isTold = (/** @type {string} */ text) => told.includes(text.trim().replace(/\s+/g, " "));
  // A check that fails is run again, and mostly prints the same.
  const distinct = outputs.filter((output, i) => !(output.failed && output.label === outputs[i + 1]?.label && output.text === outputs[i + 1].text));
  const failure = attempts[detail.shown]?.outcome === "failed" ? distinct.findLast((output) => output.failed && !isTold(output.text)) : undefined;
  const rest = distinct.filter((output) => output !== failure);
  // The causes have what these two notes say.
  const notes = detail.notes.split("\n").filter((line) => !(task?.state === "blocked" && /^(diagnosis|question): \(kelix\) /.test(line))).join("\n").trim();
  const state = task ? shownState(task, decision) : entry.state;
  return {
    key: `task ${id}`, title: [el("code", {}, id), ` ${entry.title || (attempts.at(-1)?.title ?? "")}`], badge: state && badge(state),
    body: [
      causes.length > 0 && el("div", { class: `causes ${state === "blocked" && !task?.question ? "bad" : "warn"}` }, reasonList(causes)),
      decisionNotes(decision, told),
      failure && outputOf(failure, detail.shown, true),
      task && facts(task),
      notes && [el("h3", {}, "Notes"), listing([notes])],
      detail.evidence && evidenceOf(detail.evidence, "the change"),
      remark && !diffs[0]?.files.some((file) => file.cut) && el("p", { class: "banner warn" }, remark),
      diffs.length > 0 && el("div", { "data-key": `diffs ${++drawings}` }, diffs.map(diffOf)),
      el("h3", { "data-key": "attempts" }, "Attempts"),
      attempts.length ? attemptList(id, detail, isTold) : empty("The journal has none."),
      rest.length > 0 && el("h3", {}, "Output"),
      rest.map((output) => outputOf(output, detail.shown, false)),
    ],
    controls: task ? [requestLink(task.request), ...controls(task, detail.change, decision), task.state === "verified" && sendBackForm(task)] : [],
  };
}

/** The view's reasons, after that of a failed attempt which they do not give. @param {Detail} detail */
function causesOf({ entry: { reasons }, attempts, shown }) {
  const attempt = attempts[shown];
  const isUntold = attempt?.outcome === "failed" && !reasons.some((reason) => reason.includes(attempt.reason));
  return isUntold ? [`attempt ${attempt.number} failed: ${attempt.reason}`, ...reasons] : reasons;
}

/** @param {Output} output @param {number} attempt @param {boolean} open */
const outputOf = ({ label, failed, text, agent }, attempt, open) =>
  el("details", { class: "file", "data-key": `${attempt} ${open} ${label}`, open },
    el("summary", {}, el("code", {}, label), " ", badge(failed ? "failed" : "done")),
    el("pre", { class: "log output" }, (agent ? readableOutput(text) : text) || "It printed nothing."));

/** @param {Task} task */
function facts(task) {
  /** @param {string} label @param {string | (Node | string)[]} value */
  const fact = (label, value) => value.length > 0 && el("div", {}, el("dt", {}, label), el("dd", {}, value));
  /** @param {string[]} ids */
  const links = (ids, linkTo = taskLink) => ids.flatMap((id) => [linkTo(id), " "]);
  return el("dl", {},
    fact("Phase", task.phase),
    fact("Requirements", links(task.reqs, requirementLink)),
    fact("Depends on", links(task.deps)),
    fact("Needed by", links(tasks.filter((other) => other.deps.includes(task.id)).map((other) => other.id))),
    fact("Review", `${task.review} ${task.verdict}`),
    fact("Cost", cost(task.cost_usd, task.tokens)),
    fact("Commit", shortHash(task.commit)));
}

/** @param {string} id @param {Detail} detail @param {(text: string) => boolean} isTold */
function attemptList(id, { attempts, shown }, isTold) {
  return el("ul", { class: "attempts" }, attempts.map(({ role, number, outcome, reason, began, ended, cost_usd, tokens }, i) =>
    el("li", {}, el("button", { type: "button", "aria-pressed": String(i === shown), onclick: () => openTask(id, { began }) },
      el("strong", {}, `${role || "executor"} #${number}`),
      badge(outcome),
      el("small", {}, [dateTime(began), duration(Date.parse(ended) - Date.parse(began)), cost(cost_usd, tokens)].filter(Boolean).join(" · ")),
      !isTold(reason) && el("span", { class: "soft" }, reason === attempts[i - 1]?.reason ? "as before" : reason)))));
}
