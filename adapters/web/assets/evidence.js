// @ts-check
// The proof of a task or a requirement.

import { el } from "./dom.js";
import { badge, count } from "./format.js";

/** @param {string[]} lines */
export const listing = (lines) => lines.length > 0 && el("pre", { class: "log" }, lines.join("\n"));

/** @param {import("./types.js").Evidence} evidence @param {string} work what the tests need */
export function evidenceOf({ grade, reason, tests, changed_tests: changed, mutants }, work) {
  return [
    el("h3", {}, "Evidence"),
    el("p", {}, grade && badge(grade), " ", tests.length > 0 ? `These tests fail without ${work}, and pass with it.` : reason),
    listing(tests),
    mutants.tried > 0 && el("p", {}, `The tests caught ${mutants.caught} of ${count(mutants.tried, "mutant")}.`),
    listing(mutants.missed.map(({ file, line, change }) => `missed ${file}:${line}: ${change}`)),
    changed.length > 0 && el("p", {}, "These tests passed before, and now fail as they were written, are skipped or are gone:"),
    listing(changed),
  ];
}
