// @ts-check
// The dialog for one requirement: the tests that prove it, and its tasks with their commits.

import { openDialog } from "./dialog.js";
import { el } from "./dom.js";
import { evidenceOf, listing } from "./evidence.js";
import { badge, empty, link, shortHash } from "./format.js";
import { readRequirement } from "./server.js";
import { openTask, taskLink } from "./task.js";

/** @import {Traced} from "./types.js" */

/** @param {string} id */
export const requirementLink = (id) => link(id, `Open ${id}`, () => openDialog(readRequirement(id), contentOf));

/** @param {Traced} traced @returns {import("./dialog.js").Content} */
function contentOf({ requirement, text, state, evidence, checks, tried, tasks }) {
  return {
    key: `requirement ${requirement}`, title: [el("code", {}, requirement), ` ${text}`], badge: badge(state),
    body: [
      evidenceOf(evidence, "its work"),
      checks.length > 0 && [el("p", {}, "Its own checks passed at the gate:"), listing(checks)],
      tried && el("p", {}, "You tried it, and accepted it."),
      el("h3", {}, "Tasks and commits"),
      tasks.length ? el("ul", { class: "work" }, tasks.map(workOf)) : empty("No task serves it."),
    ],
  };
}

/** @param {Traced["tasks"][number]} work */
function workOf({ task, title, state, commits, concerns }) {
  return el("li", { "data-key": task },
    el("p", {}, taskLink(task), " ", el("strong", {}, title), " ", badge(state)),
    commits.map((commit) => el("p", {}, "Commit ", link(shortHash(commit), `Diff of commit ${shortHash(commit)}`, () => openTask(task, { commit })))),
    concerns.map(({ text }) => el("p", { class: "soft" }, text)));
}
