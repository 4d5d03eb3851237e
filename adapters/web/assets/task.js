// @ts-check
// The dialog for one task: its notes, its attempts, and one attempt's diff and output.

import { announce, controls, shownChanges } from "./actions.js";
import { diffOf } from "./diff.js";
import { byId, el, update } from "./dom.js";
import { badge, cost, count, duration, empty, dateTime } from "./format.js";
import { readableOutput } from "./agent_output.js";
import { readTask } from "./server.js";

/** @import {Detail, Evidence, Task} from "./types.js" */

const dialog = /** @type {HTMLDialogElement} */ (byId("task"));
/** @type {Task[]} */
let tasks = [];
/** @type {?Task} as the dialog shows it */
let shown = null;
let lastRequest = 0;

dialog.addEventListener("click", ({ target }) => target === dialog && dialog.close()); // the backdrop

/** @param {string} id */
export const taskLink = (id) => el("button", { type: "button", class: "link", "aria-label": `Open ${id}`, onclick: () => openTask(id) }, id);

/**
 * An open dialog says that its task has changed, but never swaps a diff under the reader.
 * @param {Task[]} now
 */
export function setTasks(now) {
  tasks = now;
  if (!dialog.open || !shown) return;
  const { id, state, change } = shown;
  const task = tasks.find((task) => task.id === id);
  update(byId("task-stale"), (task?.state !== state || task.change !== change) &&
    el("p", { class: "banner warn" }, `${id} has changed since you opened it.`, el("button", { type: "button", onclick: () => openTask(id) }, "Look again")));
}

/** @param {string} id @param {string} [began] when the attempt to show began */
export async function openTask(id, began = "") {
  const request = ++lastRequest;
  try {
    const detail = await readTask(id, began);
    if (request !== lastRequest) return;
    shown = detail.task;
    if (detail.change) shownChanges.set(id, detail.change);
    update(dialog, el("div", { "data-key": id }, heading(id, detail), body(id, detail)));
    if (!dialog.open) dialog.showModal();
    if (!began) dialog.scrollTop = 0;
  } catch (error) {
    announce(error instanceof Error ? error.message : String(error), true);
  }
}

/** @param {string} id @param {Detail} detail */
function heading(id, { task, attempts, change }) {
  return el("div", { class: "top" },
    el("div", { class: "bar" },
      el("h2", { id: "task-title" }, el("code", {}, id), ` ${task?.title ?? attempts.at(-1)?.title ?? ""}`),
      task && badge(task.state),
      el("button", { type: "button", autofocus: true, onclick: () => dialog.close() }, "Close")),
    el("div", { id: "task-stale", role: "status" }),
    el("div", { id: "task-toast", role: "status" }),
    task && el("div", { class: "controls" }, controls(task, change)));
}

/** @param {string} id @param {Detail} detail */
function body(id, detail) {
  const { task, notes, outputs, patch, remark, change } = detail;
  return el("div", { class: "body" },
    task && facts(task),
    detail.evidence && evidence(detail.evidence),
    notes && [el("h3", {}, "Notes"), el("pre", { class: "log" }, notes)],
    el("h3", {}, "Attempts"),
    detail.attempts.length ? attemptList(id, detail) : empty("The journal has none."),
    (patch || remark) && el("h3", {}, change ? `Change ${change}, which waits for you` : "Diff"),
    remark && el("p", { class: "banner warn" }, remark),
    diffOf(patch),
    outputs.length > 0 && el("h3", {}, "Output"),
    outputs.map((output) => el("details", { class: "file", "data-key": `${detail.shown} ${output.label}`, open: output.failed },
      el("summary", {}, el("code", {}, output.label), " ", badge(output.failed ? "failed" : "done")),
      el("pre", { class: "log" }, readableOutput(output.text) || "It printed nothing."))));
}

/** @param {Task} task */
function facts(task) {
  /** @param {string} label @param {string | (Node | string)[]} value */
  const fact = (label, value) => value.length > 0 && el("div", {}, el("dt", {}, label), el("dd", {}, value));
  /** @param {string[]} ids */
  const links = (ids) => ids.flatMap((id) => [taskLink(id), " "]);
  return el("dl", {},
    fact("Phase", task.phase),
    fact("Requirements", task.reqs.join(", ")),
    fact("Depends on", links(task.deps)),
    fact("Needed by", links(tasks.filter((other) => other.deps.includes(task.id)).map((other) => other.id))),
    fact("Review", `${task.review} ${task.verdict}`),
    fact("Cost", cost(task.cost_usd, task.tokens)),
    fact("Commit", task.commit.slice(0, 10)));
}

/** @param {Evidence} evidence */
function evidence({ grade, reason, tests, changed_tests: changed, mutants }) {
  /** @param {string[]} lines */
  const list = (lines) => lines.length > 0 && el("pre", { class: "log" }, lines.join("\n"));
  return [
    el("h3", {}, "Evidence"),
    el("p", {}, badge(grade), " ", tests.length > 0 ? "These tests fail without the change, and pass with it." : reason),
    list(tests),
    mutants.tried > 0 && el("p", {}, `The tests caught ${mutants.caught} of ${count(mutants.tried, "mutant")}.`),
    list(mutants.missed.map(({ file, line, change }) => `missed ${file}:${line}: ${change}`)),
    changed.length > 0 && el("p", {}, "These tests passed before, and now fail as they were written, are skipped or are gone:"),
    list(changed),
  ];
}

/** @param {string} id @param {Detail} detail */
function attemptList(id, { attempts, shown }) {
  return el("ul", { class: "attempts" }, attempts.map((attempt, i) => {
    const took = duration(Date.parse(attempt.ended) - Date.parse(attempt.began));
    return el("li", {}, el("button", { type: "button", "aria-pressed": String(i === shown), onclick: () => openTask(id, attempt.began) },
      el("strong", {}, `${attempt.role || "executor"} #${attempt.number}`),
      badge(attempt.outcome),
      el("small", {}, [dateTime(attempt.began), took, cost(attempt.cost_usd, attempt.tokens)].filter(Boolean).join(" · ")),
      attempt.reason && el("span", { class: "soft" }, attempt.reason)));
  }));
}
