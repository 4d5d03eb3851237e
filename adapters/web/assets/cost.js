// @ts-check
// What the agents have used each day, the latest first.

import { byId, el, update } from "./dom.js";
import { compactNumber, dollars, empty } from "./format.js";

const dates = new Intl.DateTimeFormat(undefined, { weekday: "short", month: "short", day: "numeric" });

/** @param {import("./types.js").Day[]} days */
export function showCost(days) {
  if (!days.length) return update(byId("cost"), empty("No agent has been called yet."));
  // Not every agent reports a price, or even tokens.
  const measure = /** @type {const} */ (["cost_usd", "tokens"]).find((name) => days.some((day) => day[name])) ?? "calls";
  const most = Math.max(...days.map((day) => day[measure] ?? 0));
  update(byId("cost"), el("table", {},
    el("thead", {}, el("tr", {}, el("th", { scope: "col" }, "Day"), el("td"), ["Cost", "Tokens", "Calls"].map((name) => el("th", { scope: "col" }, name)))),
    el("tbody", {}, days.toReversed().map((day) => el("tr", { "data-key": day.date },
      el("th", { scope: "row" }, dates.format(new Date(`${day.date}T12:00`))),
      el("td", { class: "share" }, el("i", { style: `width: ${(100 * (day[measure] ?? 0)) / most}%` })),
      el("td", {}, day.cost_usd === null ? "no price" : dollars(day.cost_usd)),
      el("td", {}, compactNumber(day.tokens)),
      el("td", {}, String(day.calls)))))));
}
