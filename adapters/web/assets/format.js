// @ts-check
// How states, money and times are shown.

import { el } from "./dom.js";

/**
 * Each state has a sign as well as a colour.
 * @type {Record<string, [sign: string, tone: string]>}
 */
const stateStyles = {
  verified: ["✓", "good"], landed: ["✓", "good"], closed: ["✓", "good"], done: ["✓", "good"],
  running: ["●", "busy"], active: ["●", "busy"],
  held: ["◆", "warn"], question: ["?", "warn"], asked: ["?", "warn"], claimed: ["~", "warn"], changed: ["≠", "warn"],
  overlap: ["◆", "warn"], review: ["◆", "warn"], stopped: ["■", "warn"], deferred: ["»", "warn"], uncovered: ["∅", "warn"],
  blocked: ["✕", "bad"], failed: ["✕", "bad"], reverted: ["↺", "bad"], gate: ["✕", "bad"], breaker: ["✕", "bad"], fault: ["!", "bad"],
  proved: ["✓", "good"], checked: ["~", "warn"], attested: ["✓", "plain"],
  approved: ["✓", "busy"], rejected: ["↩", "bad"], request: ["↗", "busy"], scheduled: ["●", "good"], overdue: ["!", "bad"],
  finding: ["!", "bad"], rework: ["↩", "bad"], unproved: ["~", "warn"], mutant: ["!", "warn"],
  proposed: ["+", "new"], plan: ["!", "warn"],
  ready: ["○", "plain"], open: ["○", "plain"], idle: ["○", "quiet"], waiting: ["…", "quiet"], pending: ["…", "quiet"],
};

/** @param {string} state */
export const tone = (state) => stateStyles[state]?.[1] ?? "quiet";

/** @param {string} state */
export const sign = (state) => el("span", { class: "sign", "aria-hidden": "true" }, stateStyles[state]?.[0] ?? "–");

/** @param {string} state */
export const badge = (state) => el("span", { class: `badge ${tone(state)}` }, sign(state), state);

/**
 * A task that is only to run again is told by what the owner said of its work.
 * @param {import("./types.js").Task} task
 * @param {import("./types.js").Decision | undefined} decision
 */
export function shownState({ state }, decision) {
  if (state !== "ready" && state !== "waiting") return state;
  return decision?.approved ? "approved" : decision?.rejected ? "rejected" : state;
}

/** @param {string} text @param {string} label @param {() => void} onclick */
export const link = (text, label, onclick) => el("button", { type: "button", class: "link", "aria-label": label, onclick }, text);

/** @param {string} commit */
export const shortHash = (commit) => commit.slice(0, 10);

/** A reason for a look may be of a kind that has no style of its own. @param {string} kind */
export const concernBadge = (kind) => (stateStyles[kind] ? badge(kind) : el("span", { class: "badge warn" }, sign("fault"), kind.replace("changed-", "")));

/** @param {number} n @param {string} noun */
export const count = (n, noun) => `${n} ${noun}${n === 1 ? "" : "s"}`;

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });

/** @param {number} n */
export const compactNumber = (n) => compact.format(n);

/** @param {number} usd */
export const dollars = (usd) => `$${usd.toFixed(2)}`;

/** The price where one was reported, else the tokens. @param {?number} usd @param {number} tokens */
export const cost = (usd, tokens) => (usd !== null ? dollars(usd) : tokens ? `${compactNumber(tokens)} tokens` : "");

/** @param {number} milliseconds */
export function duration(milliseconds) {
  const seconds = Math.max(0, Math.round(milliseconds / 1000));
  const minutes = Math.floor(seconds / 60);
  if (minutes >= 60) return `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
  return minutes ? `${minutes}m ${seconds % 60}s` : `${seconds}s`;
}

const timeFormat = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", hourCycle: "h23" });

/** @param {string | number} time */
export const dateTime = (time) => timeFormat.format(new Date(time));

/** @param {import("./types.js").Problem} problem */
export const problemText = ({ cause, hint }) => (hint ? `${cause}; ${hint}` : cause);

/** @param {string} text */
export const empty = (text) => el("p", { class: "empty" }, text);
