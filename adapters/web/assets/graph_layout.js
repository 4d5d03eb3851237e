// @ts-check
// Places tasks: a band for each phase, and in it each task to the right of those that it depends on.

/** @import {Task} from "./types.js" */
/** @typedef {{column: number, row: number}} Cell */

/**
 * Gives each task of a band its cell. Those with no edge fill rows below the rest.
 * @param {Task[]} tasks
 * @param {number} across how many columns are in view
 * @returns {Map<Task, Cell>}
 */
export function placeTasks(tasks, across) {
  const tallest = 20;
  const byID = new Map(tasks.map((task) => [task.id, task]));
  const deps = new Map(tasks.map((task) => [task, task.deps.flatMap((id) => byID.get(id) ?? [])]));
  const linked = new Set([...deps].flatMap(([task, list]) => (list.length ? [task, ...list] : [])));
  /** @type {Map<Task, Cell>} */
  const cells = new Map();
  /** @param {Task} task */
  const meanDependencyRow = (task) => {
    const rows = (deps.get(task) ?? []).map((dep) => cells.get(dep)?.row ?? 0);
    return rows.reduce((sum, row) => sum + row, 0) / (rows.length || 1);
  };
  let column = 0;
  let rows = 0;
  for (const layer of layers(tasks.filter((task) => linked.has(task)), deps)) {
    layer.sort((a, b) => meanDependencyRow(a) - meanDependencyRow(b)); // near its dependencies, so that few edges cross
    layer.forEach((task, i) => cells.set(task, { column: column + Math.floor(i / tallest), row: i % tallest }));
    column += Math.ceil(layer.length / tallest);
    rows = Math.max(rows, Math.min(layer.length, tallest));
  }
  tasks.filter((task) => !linked.has(task)).forEach((task, i) => cells.set(task, { column: i % across, row: rows + Math.floor(i / across) }));
  return cells;
}

/** @param {Task[]} tasks @param {Map<Task, Task[]>} deps */
function layers(tasks, deps) {
  const left = new Set(tasks);
  const found = [];
  while (left.size) {
    const free = [...left].filter((task) => !deps.get(task)?.some((dep) => left.has(dep)));
    const layer = free.length ? free : [...left]; // a cycle, which the plan's errors name
    for (const task of layer) left.delete(task);
    found.push(layer);
  }
  return found;
}
