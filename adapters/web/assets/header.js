// @ts-check
// The top of the page: where things stand, and what makes the page unreliable.

import { button } from "./actions.js";
import { byId, el, update } from "./dom.js";
import { badge, cost, problemText } from "./format.js";

/** @param {string} name @param {import("./types.js").Status} status @param {number} needs */
export function showHeader(name, status, needs) {
  const { spend, tasks } = status;
  document.title = `${needs ? `(${needs}) ` : ""}${name} · kelix`;
  /** @param {string} label @param {string} value */
  const figure = (label, value) => value && el("div", {}, el("dt", {}, label), el("dd", {}, value));
  update(byId("header"),
    el("h1", {}, el("img", { src: "assets/icon.svg", alt: "kelix", width: 22, height: 22 }), name, el("code", { title: "Branch" }, status.branch)),
    el("dl", {},
      figure("Phase", status.phase),
      figure("Verified", `${tasks.filter((task) => task.state === "verified").length} of ${tasks.length}`),
      figure("Today", cost(spend.today_usd, spend.today_tokens)),
      figure("In all", cost(spend.total_usd, spend.total_tokens))),
    el("div", { class: "run" },
      status.running && badge("running"),
      status.stopped ? badge("stopped") : !status.running && badge("idle"),
      status.stopped ? button("Resume", "resume", {}) : button("Stop", "stop", {})));
}

/** @param {import("./types.js").State | undefined} state @param {boolean} connected */
export function showBanners(state, connected) {
  const status = state?.status;
  const texts = [
    !connected && "The connection to kelix serve is lost, so this may be out of date. If it was restarted, open the new URL.",
    state?.problem && `The project cannot be read: ${problemText(state.problem)}`,
    state?.for_agent && "An agent started this dashboard, so it cannot approve, reject or answer.",
    state?.ranking?.schedule.overdue && "A scheduled run is overdue; see kelix doctor --cron.",
    status?.shallow && "This is a shallow clone, so older receipts are not seen; run git fetch --unshallow.",
    ...(status?.flaky ?? []).map((command) => `A check failed, and then passed on the same code: ${command}`),
  ];
  update(byId("banners"), texts.map((text) => text && el("p", { class: "banner warn" }, text)));
}
