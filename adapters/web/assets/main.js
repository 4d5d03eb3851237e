// @ts-check
// Hands what the server sends to the parts of the page.

import { showCost } from "./cost.js";
import { showGraph } from "./graph.js";
import { showBanners, showHeader } from "./header.js";
import { addOutput, clearOutput, showWorkers } from "./workers.js";
import { showNeeds } from "./needs.js";
import { showPhases } from "./phases.js";
import { follow } from "./server.js";
import { setTasks } from "./task.js";
import { showTimeline } from "./timeline.js";

/** @type {import("./types.js").State | undefined} */
let latest;

follow({
  connection(up) {
    showBanners(latest, up);
    if (up) clearOutput(); // a new stream sends it again
  },
  state(state) {
    latest = state;
    showBanners(state, true);
    if (!state.status) return;
    showHeader(state.name, state.status);
    showNeeds(state.status, state.flags);
    showPhases(state.status, state.requirements ?? {});
    showGraph(state.status);
    showTimeline(state.attempts ?? []);
    showCost(state.days ?? []);
    setTasks(state.status.tasks);
  },
  lanes: showWorkers,
  output: addOutput,
});

const redrawTimeline = () => latest?.attempts && showTimeline(latest.attempts);
window.addEventListener("resize", redrawTimeline);
setInterval(() => latest?.status?.running && !document.hidden && redrawTimeline(), 2000); // running attempts grow
