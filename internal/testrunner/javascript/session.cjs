// @ts-check
// What the three runners share: kelix's request, and the file that takes their results.
"use strict";

// These are taken before a test can mock them.
const { mkdirSync, openSync, readFileSync, realpathSync, writeFileSync, writeSync } = require("fs");
const path = require("path");

/**
 * @typedef {{message: string, stack?: string, actual?: string, isAssertion?: boolean}} Failure
 * @typedef {{name: string, title: string, case: string}} Naming
 * @typedef {"running" | "passed" | "skipped" | "failed"} State
 * @typedef {Naming & {file: string, source?: string, state: State, failure?: Failure}} Result
 * @typedef {{tests?: Result[], unloaded?: {file: string, failure: Failure}}} Record
 * @typedef {(key: string, record: Record) => void} Write A record replaces an earlier one with its key.
 * @typedef {{Trial?: boolean, Only?: {runner?: string, file?: string, selector?: string}[], OnlyFiles?: string[]}} Request
 */

const { KELIX_TEST_RESULTS: results = "", KELIX_TEST_ROOT: root = "", KELIX_TEST_SELECTION_ONLY: selectionOnly } = process.env;
const wrappers = path.join(__dirname, "../../kelix-wrappers");

/**
 * A fault in here must not change what the command does.
 * @template T
 * @param {() => T} action
 */
function attempt(action) {
  try {
    return action();
  } catch {
    return undefined;
  }
}

const realPath = (/** @type {string} */ file) => attempt(() => realpathSync(file)) ?? file;
const textOf = (/** @type {string} */ file) => attempt(() => readFileSync(file, "utf8")) ?? "";

/** The script that this process runs, or "". */
const entry = (path.isAbsolute(process.argv[1] ?? "") && attempt(() => require.resolve(process.argv[1]))) || "";

/** @type {Request} */
const request = JSON.parse(textOf(path.join(results, "request.json")) || "{}");

/** Tests get the environment that they would have had without kelix, so a runner that they start is left alone. */
function hideFromTests() {
  const { env } = process;
  for (const name of Object.keys(env)) if (name.startsWith("KELIX_TEST_")) delete env[name];
  if (env.PATH) env.PATH = env.PATH.split(":").filter((folder) => path.basename(folder) !== path.basename(wrappers)).join(":");
  dropPreload();
}

function dropPreload() {
  const { env } = process;
  const options = env.NODE_OPTIONS?.replace(/--require[ =]"(?:[^"\\]|\\.)*\/kelix\/preload\.cjs" ?/g, "");
  if (options) env.NODE_OPTIONS = options;
  else if (options !== env.NODE_OPTIONS) delete env.NODE_OPTIONS;
}

/** A package's script may have a default for NODE_OPTIONS, which counts only while that is not set. */
function keepDefaultOptions() {
  if (textOf(path.join(__dirname, "wrapper-only"))) dropPreload();
}

/** @typedef {{file: string, args: string[], envPairs?: string[]}} Spawn */

/** @param {(child: Spawn) => void} change is given each child that this process is about to start. */
function beforeSpawn(change) {
  const prototype = /** @type {{spawn(child: Spawn): unknown}} */ (/** @type {unknown} */ (require("child_process").ChildProcess.prototype));
  const { spawn } = prototype;
  prototype.spawn = function (child) {
    attempt(() => change(child));
    return spawn.call(this, child);
  };
}

/** Yarn puts a node of its own first on PATH, and a script that sets NODE_OPTIONS would then be out of reach. */
function keepWrappersFirst() {
  beforeSpawn((child) => {
    child.envPairs = child.envPairs?.map((pair) => (pair.startsWith("PATH=") ? `PATH=${wrappers}:${pair.slice("PATH=".length)}` : pair));
  });
}

/**
 * Returns the files that a trial needs of a runner, or nothing if it needs them all.
 * @param {string} runner
 */
function wantedFiles(runner) {
  const tests = request.Only ?? [], files = request.OnlyFiles ?? [];
  if (tests.length + files.length === 0) return undefined;
  return [
    ...tests.filter((test) => test.runner === runner).map((test) => test.selector || test.file || ""),
    // Vitest and Jest run any file that a plugin turns into JavaScript.
    ...files.filter((file) => !/\.(go|py|rs|java|kt)$/.test(file)),
  ].map((file) => realPath(path.resolve(root, file)));
}

/**
 * Notes a call that needs none, since its tests make up for another call's empty selection.
 * @param {boolean} selects
 */
function needsResults(selects) {
  if (selects || selectionOnly !== "true") return true;
  attempt(() => {
    mkdirSync(results, { recursive: true });
    writeFileSync(path.join(results, "unobserved"), "");
  });
  return false;
}

/**
 * Starts this process's results, unless none are needed.
 * @param {string} prefix of the runner's files
 * @param {boolean} selects whether the command asks for tests by name
 * @param {number} call the process that the command started
 * @returns {Write | undefined}
 */
function openResults(prefix, selects, call = process.pid) {
  if (!needsResults(selects)) return undefined;
  mkdirSync(results, { recursive: true });
  const file = openSync(path.join(results, `${prefix}-${process.hrtime.bigint()}-${process.pid}.jsonl`), "a");
  const writeLine = (/** @type {object} */ line) => void attempt(() => writeSync(file, JSON.stringify(line) + "\n"));
  writeLine({ call, selects });
  return (key, record) => writeLine({ key, ...record });
}

/** Jest and Vitest have the same flags for this. */
const hasNameFilter = () => process.argv.slice(2).some((word) => /^(-t|--testNamePattern|--test-name-pattern)(=|$)/.test(word));

/** Returns a function that names the tests of one file. It numbers equal names, so it must get them in the file's order. */
function newNamer() {
  /** @type {Map<string, number>} */
  const counts = new Map();
  /** @type {(suites: string[], title: string, rest?: string) => Naming} */
  return (suites, title, rest = "") => {
    const start = [...suites, title].join(" > ");
    const count = (counts.get(start + rest) ?? 0) + 1;
    counts.set(start + rest, count);
    if (count > 1) rest += ` (#${count})`;
    return { name: start + rest, title, case: rest };
  };
}

/**
 * @param {unknown} thrown
 * @returns {Failure}
 */
function failureOf(thrown) {
  const error = /** @type {{name?: string, message?: string, stack?: string, actual?: unknown, matcherResult?: unknown}} */ (Object(thrown));
  if (typeof error.message !== "string") return { message: attempt(() => String(thrown)) ?? "" };
  return {
    message: `${error.name ?? "Error"}: ${error.message}`,
    stack: String(error.stack ?? ""),
    actual: "actual" in error && (error.actual === undefined || error.actual === "undefined") ? "undefined" : "",
    isAssertion: /Assertion/.test(`${error.name} ${error.constructor?.name}`) || error.matcherResult !== undefined,
  };
}

module.exports = {
  attempt, beforeSpawn, entry, failureOf, hasNameFilter, hideFromTests, isTrial: request.Trial === true,
  keepDefaultOptions, keepWrappersFirst, needsResults, newNamer, openResults, realPath, textOf, wantedFiles,
};
