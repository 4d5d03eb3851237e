// @ts-check
// Shows a diff file by file, with findings and missed mutants at their lines. A large one
// has all its names at once, and draws the lines as they are asked for.

import { el, focusQuietly } from "./dom.js";
import { count, shortHash } from "./format.js";

/** @import {Diff, FileDiff, Mark} from "./types.js" */

const linesAtOnce = 1000;
/** @type {Record<string, string>} */
const styles = { "+": "added", "-": "removed", " ": "context" };

/** @param {Diff} diff */
export function diffOf({ commit, change, subject, command, files, marks }) {
  const isSmall = files.reduce((sum, file) => sum + file.added + file.removed, 0) <= linesAtOnce;
  const isUnfolded = (/** @type {FileDiff} */ file) => (isSmall && !file.cut) || file.marks.length > 0 || files.length === 1;
  const title = change ? `Change ${change}, which waits for you` : commit ? `Commit ${shortHash(commit)}: ${subject}` : subject;
  return el("div", { class: "diff", "data-commit": commit, tabindex: -1 },
    el("h3", {}, title, el("small", {}, ` · ${count(files.length, "file")}`)),
    files.some((file) => file.cut) && el("p", { class: "banner warn" }, "This diff is too large to show whole. To print it all, run", el("code", { class: "command" }, command)),
    marks.map(markOf),
    files.map((file) => fileOf(file, isUnfolded(file))));
}

/** @param {FileDiff} file @param {boolean} open */
function fileOf(file, open) {
  const details = el("details", { class: "file", open },
    el("summary", {}, el("code", {}, file.name), el("small", {}, ` +${file.added} −${file.removed}`, file.cut && " · not shown whole")));
  const draw = () => details.append(linesOf(file));
  if (open) draw();
  else details.addEventListener("toggle", draw, { once: true });
  return details;
}

/** @param {FileDiff} file */
function linesOf(file) {
  const rows = rowsOf(file);
  const lines = el("pre", { tabindex: -1 });
  const more = el("button", { type: "button", onclick: () => (drawMore(), focusQuietly(lines)) }, "Show more lines");
  function drawMore() {
    for (let drawn = 0; drawn < linesAtOnce; drawn++) {
      const row = rows.next();
      if (row.done) return more.remove();
      lines.append(row.value);
    }
  }
  const part = el("div", {}, lines, more);
  drawMore();
  return part;
}

/** @param {FileDiff} file */
function* rowsOf({ patch, marks }) {
  const lines = patch.split("\n").slice(0, -1);
  let next = -1; // the new side's line, and -1 in the header
  for (const [i, line] of lines.entries()) {
    const hunk = line.match(/^@@ -\S+ \+(\d+)/);
    if (hunk) next = Number(hunk[1]);
    const style = next < 0 ? undefined : styles[line[0]];
    if (style) yield el("span", { class: style, "data-line": style === "removed" ? "" : next++ }, line);
    else if (!/^(diff|index|---|\+\+\+) /.test(line)) yield el("span", { class: "hunk" }, line);
    yield* marks.filter(({ after }) => after === i + 1).map(markOf);
  }
  yield* marks.filter(({ after }) => after > lines.length).map(markOf);
}

/** @param {Mark} mark */
const markOf = ({ kind, text }) =>
  el("span", { class: `mark ${kind === "mutant" ? "warn" : "bad"}`, role: "note" }, kind === "mutant" ? text : `finding, ${text}`);
