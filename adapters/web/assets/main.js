// @ts-check
// Hands what the server sends to the parts of the page.

import { showCost } from "./cost.js";
import { byId } from "./dom.js";
import { ignoreDoublePresses } from "./double_press.js";
import { shownState } from "./format.js";
import { showGraph } from "./graph.js";
import { showBanners, showHeader } from "./header.js";
import { showLanded, showSpend } from "./landed.js";
import { addOutput, clearOutput, showWorkers } from "./workers.js";
import { showNeeds } from "./needs.js";
import { showPhases } from "./phases.js";
import { follow } from "./server.js";
import { setTasks } from "./task.js";
import { showTimeline } from "./timeline.js";

/** @type {import("./types.js").State | undefined} */
let latest;

ignoreDoublePresses();
follow(/** @type {HTMLSelectElement} */ (byId("span")), {
  connection(up) {
    showBanners(latest, up);
    if (up) clearOutput(); // a new stream sends it again
  },
  state(state) {
    latest = state;
    showBanners(state, true);
    const { status, ranking, decisions } = state;
    if (!status || !ranking || !decisions) return;
    showHeader(state.name, status, ranking.needs_you.length);
    showNeeds(ranking.needs_you, status, decisions, state.flags);
    showLanded(ranking);
    showSpend(ranking);
    showPhases(status, state.requirements ?? {});
    showGraph({ ...status, tasks: status.tasks.map((task) => ({ ...task, state: shownState(task, decisions[task.id]) })) });
    showTimeline(state.attempts ?? []);
    showCost(state.days ?? []);
    setTasks(status.tasks);
  },
  lanes: showWorkers,
  output: addOutput,
});

const redrawTimeline = () => latest?.attempts && showTimeline(latest.attempts);
window.addEventListener("resize", redrawTimeline);
setInterval(() => latest?.status?.running && !document.hidden && redrawTimeline(), 2000); // running attempts grow
