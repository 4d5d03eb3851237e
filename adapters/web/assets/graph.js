// @ts-check
// The dependency graph, with the search and the filters that cut it down.

import { useArrowKeys } from "./arrow_keys.js";
import { byId, el, update } from "./dom.js";
import { count, empty, sign, tone } from "./format.js";
import { placeTasks } from "./graph_layout.js";
import { folded, matcher } from "./search.js";
import { openTask } from "./task.js";

/** @import {Status, Task} from "./types.js" */
/** @typedef {{task: Task, x: number, y: number}} PlacedTask */
/** @typedef {{width: number, height: number, across: number, down: number, isLarge: boolean}} Size */

const states = ["running", "held", "blocked", "reverted", "claimed", "proposed", "approved", "rejected", "ready", "waiting", "verified"];
/** Beyond this many tasks, a node shows no title. */
const mostWithTitles = 120;
const largeNode = { width: 208, height: 28, across: 244, down: 35, isLarge: true };
const smallNode = { width: 74, height: 24, across: 98, down: 28, isLarge: false };
const margin = 14;
/** Matches where the style sheets make targets large enough for a finger. */
const forFingers = matchMedia("(pointer: coarse), (max-width: 600px)");
const fingerRows = { height: 44, down: 51 };

const graph = byId("graph");
const searchBox = /** @type {HTMLInputElement} */ (byId("find"));
const restoreTabStop = useArrowKeys(graph);
/** @type {Set<string>} */
const stateFilter = new Set();
/** @type {Status | undefined} */
let latest;
/** @type {{from: string, to: string, path: string, isFar: boolean}[]} */
let edges = [];
/** The task whose edges stand out. */
let highlighted = "";

const redraw = () => latest && showGraph(latest);
searchBox.addEventListener("input", redraw);
searchBox.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing || !latest || !searchBox.value.trim()) return;
  event.preventDefault();
  const tasks = found(latest);
  const best = tasks.find((task) => folded(task.id) === folded(searchBox.value.trim())) ?? tasks[0];
  if (best) openTask(best.id);
});
window.addEventListener("resize", redraw);
for (const name of ["focusin", "focusout", "pointerover", "pointerleave"]) {
  graph.addEventListener(name, ({ target }) => {
    highlighted = (name !== "focusout" && target instanceof Element && target.closest("button")?.dataset.key) || "";
    byId("traced")?.setAttribute("d", highlightedPath());
  });
}

const highlightedPath = () => edges.filter(({ from, to }) => from === highlighted || to === highlighted).map(({ path }) => path).join("");

/** @param {Status} status */
const found = (status) => status.tasks.filter(matcher(searchBox.value)).filter((task) => !stateFilter.size || stateFilter.has(task.state));

/** @param {Status} status */
export function showGraph(status) {
  latest = status;
  showFilters(status.tasks);
  const tasks = found(status);
  update(graph, tasks.length ? canvas(status, tasks) : empty(status.tasks.length ? "No task matches." : "The backlog has no tasks."));
  restoreTabStop();
}

/** @param {Task[]} tasks */
function showFilters(tasks) {
  update(byId("filters"), states.map((state) => {
    const n = tasks.filter((task) => task.state === state).length;
    const onclick = () => {
      if (!stateFilter.delete(state)) stateFilter.add(state);
      redraw();
    };
    return (n > 0 || stateFilter.has(state)) &&
      el("button", { type: "button", class: `badge ${tone(state)}`, "data-key": state, "aria-pressed": String(stateFilter.has(state)), onclick }, sign(state), `${n} ${state}`);
  }));
}

/** @param {Status} status @param {Task[]} tasks */
function canvas(status, tasks) {
  const size = { ...(tasks.length > mostWithTitles ? smallNode : largeNode), ...(forFingers.matches && fingerRows) };
  const across = Math.max(1, Math.floor((graph.clientWidth - 2 * margin - size.width) / size.across) + 1);
  const titles = new Map(status.phases.map((phase) => [phase.id, phase.title]));
  /** @type {PlacedTask[]} */
  const placed = [];
  const labels = [];
  let top = 8;
  for (const phase of new Set([...titles.keys(), ...tasks.map((task) => task.phase)])) {
    const members = tasks.filter((task) => task.phase === phase);
    if (!members.length) continue;
    const name = phase ? `${phase} ${titles.get(phase) ?? ""}` : "No phase";
    labels.push(el("h3", { style: `top: ${top}px` }, `${name} · ${count(members.length, "task")}`));
    const first = top + 24;
    for (const [task, { column, row }] of placeTasks(members, across)) {
      placed.push({ task, x: margin + column * size.across, y: first + row * size.down });
      top = Math.max(top, first + (row + 1) * size.down + 4);
    }
  }
  const width = placed.reduce((most, { x }) => Math.max(most, x), 0) + size.width + margin;
  return el("div", { class: "canvas", style: `width: ${width}px; height: ${top}px; --width: ${size.width}px; --height: ${size.height}px` },
    drawEdges(placed, size), labels, placed.map((each) => node(each, size)));
}

/** @param {PlacedTask[]} placed @param {Size} size */
function drawEdges(placed, size) {
  const byID = new Map(placed.map((each) => [each.task.id, each]));
  edges = placed.flatMap((to) => to.task.deps.flatMap((id) => {
    const from = byID.get(id);
    if (!from) return [];
    const [x1, y1, x2, y2] = [from.x + size.width, from.y + size.height / 2, to.x, to.y + size.height / 2];
    const bend = (size.across - size.width) * 0.7;
    // A long edge keeps to the gaps between the nodes, or it would seem to join those that it crosses.
    const route = to.x - from.x === size.across
      ? `C${x1 + bend} ${y1} ${x2 - bend} ${y2} ${x2} ${y2}`
      : `h8V${to.y - (size.down - size.height) / 2}H${x2 - 9}V${y2}H${x2}`;
    return [{ from: id, to: to.task.id, path: `M${x1} ${y1}${route}m-4 -3l4 3l-4 3`, isFar: from.task.phase !== to.task.phase }];
  }));
  /** @param {boolean} far */
  const paths = (far) => edges.filter(({ isFar }) => isFar === far).map(({ path }) => path).join("");
  return el("svg", { "aria-hidden": "true" },
    el("path", { d: paths(false) }),
    el("path", { class: "far", d: size.isLarge ? paths(true) : "" }),
    el("path", { id: "traced", d: highlightedPath() }));
}

/** @param {PlacedTask} each @param {Size} size */
function node({ task, x, y }, size) {
  const label = `${task.id}: ${task.title}, ${task.state}${task.deps.length ? `, after ${task.deps.join(", ")}` : ""}`;
  return el("button", {
    type: "button", class: `node ${tone(task.state)}`, tabindex: -1, "data-key": task.id, title: label, "aria-label": label,
    style: `left: ${x}px; top: ${y}px`, onclick: () => openTask(task.id),
  }, sign(task.state), el("code", {}, task.id), size.isLarge && el("span", { class: "title" }, task.title));
}
