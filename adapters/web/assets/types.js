// @ts-check
// What the server sends. Only the type checker reads this file.

/** @typedef {{cause: string, hint?: string}} Problem */
/** @typedef {Problem & {kind?: string, task?: string, command?: string}} Need */
/** @typedef {{id: string, title: string, state: string, reqs: {id: string, state: string, commits: string[]}[]}} Phase */
/** @typedef {{date: string, calls: number, tokens: number, cost_usd: ?number}} Day */
/** @typedef {{task?: string, change?: string, text?: string}} ActionRequest */

/**
 * @typedef {{grade: string, reason: string, tests: string[], changed_tests: string[],
 *   mutants: {tried: number, caught: number, missed: {file: string, line: number, change: string}[]}}} Evidence
 */

/**
 * @typedef {{id: string, title: string, state: string, phase: string, reqs: string[], deps: string[], commit: string,
 *   attempts: number, tokens: number, cost_usd: ?number, review: string, verdict: string, change: string, question: string}} Task
 */

/**
 * @typedef {{branch: string, phase: string, running: boolean, stopped: boolean, shallow: boolean, flaky: string[],
 *   retry_at: ?string, retry_reason: string, tasks: Task[], phases: Phase[], needs: Need[],
 *   spend: {today_usd: ?number, total_usd: ?number, today_tokens: number, total_tokens: number}}} Status
 */

/**
 * @typedef {{task: string, title: string, role: string, number: number, worker: number, began: string, ended: string,
 *   outcome: string, reason: string, tokens: number, cost_usd: ?number}} Attempt
 */

/**
 * @typedef {{name: string, flags: string, for_agent: boolean, problem: ?Problem, status: ?Status,
 *   requirements: ?Record<string, string>, attempts: ?Attempt[], days: ?Day[]}} State
 */

/**
 * @typedef {{worker: number, subject: string, title: string, began: string, doing: string, outcome: string,
 *   steps: ?{id: number, label: string}[]}} WorkerActivity
 */

/**
 * @typedef {{task: ?Task, notes: string, evidence: ?Evidence, attempts: Attempt[], shown: number, change: string, patch: string, remark: string,
 *   outputs: {label: string, failed: boolean, text: string}[]}} Detail
 */

export {};
