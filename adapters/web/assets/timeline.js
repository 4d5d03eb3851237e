// @ts-check
// The latest attempts, a row for each worker.

import { useArrowKeys } from "./arrow_keys.js";
import { byId, el, update } from "./dom.js";
import { duration, empty, dateTime, sign, tone } from "./format.js";
import { openTask } from "./task.js";

/** @import {Attempt} from "./types.js" */
/** @typedef {{attempt: Attempt, from: number, to: number}} Span */

const timeline = byId("timeline");
const restoreTabStop = useArrowKeys(timeline);

/** @param {Attempt[]} attempts */
export function showTimeline(attempts) {
  if (!attempts.length) return update(timeline, empty("The journal has no attempts yet."));
  const spans = attempts.map((attempt) => ({
    attempt, from: Date.parse(attempt.began), to: attempt.outcome === "running" ? Date.now() : Date.parse(attempt.ended),
  })).sort((a, b) => a.from - b.from);
  const { position, timeAt } = scale(spans);
  const workers = [...new Set(attempts.map((attempt) => attempt.worker))].sort((a, b) => a - b);
  const rows = workers.map((worker) => spans.filter((span) => span.attempt.worker === worker));
  const width = Math.max(timeline.clientWidth, 48 * Math.max(...rows.map((row) => row.length)));
  const ticks = Math.max(1, Math.floor(width / 190));
  const isBrief = timeAt(1) - timeAt(0) < 2 * 60_000 * ticks;
  /** @param {number} time */
  const tick = (time) => (isBrief ? `${dateTime(time)}:${String(new Date(time).getSeconds()).padStart(2, "0")}` : dateTime(time));
  const wasAtEnd = timeline.scrollLeft + timeline.clientWidth >= timeline.scrollWidth - 4;
  update(timeline, el("div", { class: "rows", style: `width: ${width}px` },
    rows.map((row, i) => el("div", { class: "row", "data-key": workers[i] },
      el("small", {}, `Worker ${workers[i]}`),
      el("div", { class: "track" }, row.map((span) => bar(span, position))))),
    el("div", { class: "axis", "aria-hidden": "true" }, Array.from({ length: ticks }, (_, i) => el("small", {}, tick(timeAt(i / ticks)))))));
  if (wasAtEnd) timeline.scrollLeft = timeline.scrollWidth;
  restoreTabStop();
}

/**
 * Maps times to 0..1 and back. The hours between cron's runs would otherwise
 * leave every attempt a sliver.
 * @param {Span[]} spans by their start
 */
function scale(spans) {
  /** @type {{from: number, to: number, at: number}[]} */
  const busy = [];
  for (const { from, to } of spans) {
    const last = busy.at(-1);
    if (last && from <= last.to) last.to = Math.max(last.to, to);
    else busy.push({ from, to: Math.max(from + 1, to), at: 0 });
  }
  const longestGap = busy.reduce((sum, { from, to }) => sum + to - from, 0) / Math.max(40, 4 * busy.length);
  let length = 0;
  busy.forEach((period, i) => {
    period.at = length + (i ? Math.min(longestGap, period.from - busy[i - 1].to) : 0);
    length = period.at + period.to - period.from;
  });
  return {
    /** @param {number} time */
    position(time) {
      const period = busy.findLast(({ from }) => from <= time) ?? busy[0];
      return (period.at + time - period.from) / length;
    },
    /** @param {number} share */
    timeAt(share) {
      const period = busy.findLast(({ at }) => at <= share * length) ?? busy[0];
      return period.from + share * length - period.at;
    },
  };
}

/** @param {Span} span @param {(time: number) => number} position */
function bar({ attempt, from, to }, position) {
  const who = `${attempt.task} ${attempt.role}`.trim();
  const label = `${who}, attempt ${attempt.number}: ${attempt.outcome}, ${duration(to - from)} from ${dateTime(from)}`;
  return el("button", {
    type: "button", class: `span ${tone(attempt.outcome)}${attempt.role ? " role" : ""}`, tabindex: -1, "data-key": attempt.began, title: label, "aria-label": label,
    style: `left: ${100 * position(from)}%; width: ${100 * (position(to) - position(from))}%`, onclick: () => openTask(attempt.task, { began: attempt.began }),
  }, sign(attempt.outcome), el("span", { class: "title" }, attempt.role || attempt.task));
}
