// @ts-check
// What the server sends. Only the type checker reads this file.

/** @typedef {{cause: string, hint?: string}} Problem */
/** @typedef {Problem & {kind?: string, task?: string, command?: string}} Need */
/** @typedef {{id: string, title: string, state: string, reqs: {id: string, state: string, evidence: Evidence}[]}} Phase */
/** @typedef {{date: string, calls: number, tokens: number, cost_usd: ?number}} Day */
/** @typedef {{task?: string, change?: string, commit?: string, revision?: string, text?: string}} ActionRequest */
/** @typedef {{approved: boolean, rejected: string, must_look: boolean, obstacle: string}} Decision */
/** @typedef {{label: string, failed: boolean, text: string, agent: boolean}} Output */
/** @typedef {{kind: string, text: string}} Concern */
/** @typedef {Concern & {after: number}} Mark */
/** @typedef {{name: string, added: number, removed: number, patch: string, cut: boolean, marks: Mark[]}} FileDiff */
/** @typedef {{commit: string, change: string, subject: string, command: string, files: FileDiff[], marks: Mark[]}} Diff */
/** @typedef {{task: string, title: string, state: string, reasons: string[], commands: string[], url: string, change: string,
 *   evidence: ?Evidence, concerns: Concern[]}} Entry */
/** @typedef {Entry & {needs: Need[]}} OwnersEntry */

/**
 * @typedef {{needs_you: OwnersEntry[], to_read: Entry[], clean: Entry[], graded: boolean, schedule: {overdue: boolean, every_seconds: number, text: string},
 *   spend: {calls: number, tokens: number, cost_usd: ?number, agent_seconds: number}}} Ranking
 */

/**
 * @typedef {{requirement: string, text: string, state: string, checks: string[], tried: string, evidence: Evidence,
 *   tasks: {task: string, title: string, state: string, commits: string[], concerns: Concern[]}[]}} Traced
 */

/**
 * @typedef {{grade: string, reason: string, tests: string[], changed_tests: string[],
 *   mutants: {tried: number, caught: number, missed: {file: string, line: number, change: string}[]}}} Evidence
 */

/**
 * @typedef {{id: string, title: string, state: string, phase: string, reqs: string[], deps: string[], commit: string,
 *   attempts: number, tokens: number, cost_usd: ?number, review: string, verdict: string, change: string, question: string,
 *   revision: string, request?: string}} Task
 */

/**
 * @typedef {{branch: string, phase: string, running: boolean, stopped: boolean, shallow: boolean, flaky: string[],
 *   tasks: Task[], phases: Phase[],
 *   spend: {today_usd: ?number, total_usd: ?number, today_tokens: number, total_tokens: number}}} Status
 */

/**
 * @typedef {{task: string, title: string, role: string, number: number, worker: number, began: string, ended: string,
 *   outcome: string, reason: string, tokens: number, cost_usd: ?number}} Attempt
 */

/**
 * @typedef {{name: string, flags: string, for_agent: boolean, problem: ?Problem, status: ?Status, ranking: ?Ranking,
 *   decisions: ?Record<string, Decision>, requirements: ?Record<string, string>, attempts: ?Attempt[], days: ?Day[]}} State
 */

/**
 * @typedef {{worker: number, subject: string, title: string, began: string, doing: string, outcome: string,
 *   steps: ?{id: number, label: string, agent: boolean}[]}} WorkerActivity
 */

/**
 * @typedef {{task: ?Task, notes: string, evidence: ?Evidence, attempts: Attempt[], shown: number, change: string, remark: string,
 *   entry: Entry, decision: Decision, diffs: Diff[], outputs: Output[]}} Detail
 */

export {};
