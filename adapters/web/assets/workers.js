// @ts-check
// What each worker's agent and checks are printing.

import { byId, el, update } from "./dom.js";
import { badge, duration, empty } from "./format.js";
import { readableOutput } from "./agent_output.js";

/** @import {WorkerActivity} from "./types.js" */

const longestKept = 100_000;
const raw = /** @type {HTMLInputElement} */ (byId("raw"));
/** @type {WorkerActivity[]} */
let lanes = [];
/** @type {Map<number, {raw: string, readable: string}>} by step; only an agent's is made readable */
const outputs = new Map();
let isDrawPending = false;

raw.addEventListener("change", draw);
setInterval(() => lanes.some((lane) => !lane.outcome) && draw(), 1000);

/** @param {WorkerActivity[]} now */
export function showWorkers(now) {
  lanes = now;
  const steps = new Set(lanes.flatMap((lane) => lane.steps ?? []).map((step) => step.id));
  for (const id of outputs.keys()) if (!steps.has(id)) outputs.delete(id);
  draw();
}

/** @param {{step: number, text: string}} output */
export function addOutput({ step, text }) {
  const before = outputs.get(step) ?? { raw: "", readable: "" };
  outputs.set(step, { raw: (before.raw + text).slice(-longestKept), readable: (before.readable + readableOutput(text)).slice(-longestKept) });
  draw();
}

export const clearOutput = () => outputs.clear();

function draw() {
  if (isDrawPending) return;
  isDrawPending = true;
  requestAnimationFrame(() => {
    isDrawPending = false;
    const logs = () => [...byId("lanes").querySelectorAll(".log")];
    const scrolledBack = logs().filter((log) => log.scrollTop + log.clientHeight < log.scrollHeight - 8);
    update(byId("lanes"), lanes.length ? lanes.map(workerPanel) : empty("No run is at work. One that starts, here or from cron, shows up by itself."));
    for (const log of logs()) if (!scrolledBack.includes(log)) log.scrollTop = log.scrollHeight;
  });
}

/** @param {WorkerActivity} lane */
function workerPanel(lane) {
  const steps = (lane.steps ?? []).map((step) => el("div", { "data-key": step.id },
    el("p", { class: "step" }, step.label),
    el("pre", {}, outputs.get(step.id)?.[raw.checked || !step.agent ? "raw" : "readable"])));
  return el("article", { class: "lane", "data-key": lane.worker },
    el("h3", {}, el("code", {}, lane.subject), el("span", { class: "title", title: lane.title }, lane.title), badge(lane.outcome || "running")),
    el("small", { class: "title" }, `Worker ${lane.worker}`, !lane.outcome && ` · ${duration(Date.now() - Date.parse(lane.began))} · ${lane.doing}`),
    el("div", { class: "log", role: "log", "aria-live": "off", tabindex: 0, "aria-label": `Output of worker ${lane.worker}` }, steps));
}
