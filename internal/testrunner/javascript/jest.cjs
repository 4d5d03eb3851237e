// @ts-check
// Adds a reporter to Jest's scheduler. One on the command line would displace those of the project's config.
"use strict";

const session = require("./session.cjs");
const { attempt } = session;

/**
 * @typedef {{path: string, context: {config: {displayName?: {name: string}}}}} File
 * @typedef {{ancestorTitles: string[], title: string}} Titles
 * @typedef {Titles & {status: string, failing?: boolean, invocations?: number, failureMessages: string[], failureDetails?: unknown[], retryReasons?: string[]}} Case
 * @typedef {{testResults: Case[], testExecError?: {message?: string, stack?: string}, failureMessage?: string}} FileResult
 * @typedef {object} Scheduler
 * @property {object} _globalConfig
 * @property {{_reporters: object[]}} _dispatcher
 * @property {(reporter: object) => void} addReporter
 * @property {(this: Scheduler, files: File[], ...rest: unknown[]) => unknown} scheduleTests
 */

function attach() {
  const isJest = /\/jest(-cli)?\/bin\/jest\.js$/.test(session.entry);
  if (isJest && session.wantedFiles("Jest")?.length === 0) process.exit(0);
  // By then a script that calls Jest, such as react-scripts, has loaded it.
  process.nextTick(() => attempt(() => {
    const cli = Object.keys(require.cache).find((file) => file.includes("/jest-cli/build/")) ?? (isJest && requireFrom(session.entry).resolve("jest-cli"));
    if (!cli) return;
    const core = requireFrom(cli)("@jest/core");
    if (core.TestScheduler) extend(core.TestScheduler.prototype);
    else core.createTestScheduler({ reporters: [] }, {}, {}).then((/** @type {Scheduler} */ one) => extend(Object.getPrototypeOf(one))).catch(() => {});
  }));
}

const requireFrom = (/** @type {string} */ file) => require("module").createRequire(file);

/** @param {Scheduler} prototype */
function extend(prototype) {
  const { scheduleTests } = prototype;
  if (typeof scheduleTests !== "function") return;
  prototype.scheduleTests = function (files, ...rest) {
    attempt(() => {
      session.hideFromTests();
      const write = session.openResults("jest", session.hasNameFilter());
      if (write) this.addReporter(newReporter(write));
      const wanted = session.wantedFiles("Jest");
      if (wanted) files = files.filter((file) => wanted.includes(session.realPath(file.path)));
      if (session.isTrial) {
        this._globalConfig = { ...this._globalConfig, bail: 0, ci: true, updateSnapshot: "none", collectCoverage: false };
        this._dispatcher._reporters = this._dispatcher._reporters.filter((reporter) => reporter.constructor.name !== "CoverageReporter");
      }
    });
    return scheduleTests.call(this, files, ...rest);
  };
}

/** @param {import("./session.cjs").Write} write */
function newReporter(write) {
  /**
   * The results of files that still run. They stay only if Jest is killed.
   * @type {Map<string, {name: ReturnType<typeof session.newNamer>, tests: Map<string, import("./session.cjs").Naming>}>}
   */
  const running = new Map();
  const projectOf = (/** @type {File} */ file) => (file.context.config.displayName ? ` [${file.context.config.displayName.name}]` : "");
  const keyOf = (/** @type {File} */ file) => file.path + projectOf(file);
  let ended = 0;

  /** @type {(file: File, test: Titles, results: (naming: import("./session.cjs").Naming) => import("./session.cjs").Result[]) => void} */
  function writeEarly(file, test, results) {
    const early = running.get(keyOf(file)) ?? { name: session.newNamer(), tests: new Map() };
    const key = JSON.stringify([keyOf(file), test.ancestorTitles, test.title]);
    const naming = early.tests.get(key) ?? early.name(test.ancestorTitles, test.title, projectOf(file));
    running.set(keyOf(file), early);
    early.tests.set(key, naming);
    write(key, { tests: results(naming) });
  }

  /** @type {(file: File, result: FileResult) => void} */
  function writeFile(file, { testResults, testExecError, failureMessage }) {
    const early = running.get(keyOf(file));
    running.delete(keyOf(file));
    if (testResults.length > 0) {
      for (const key of early?.tests.keys() ?? []) write(key, {});
      const name = session.newNamer();
      write(String(ended++), { tests: testResults.flatMap((test) => resultsOf(file, test, name(test.ancestorTitles, test.title, projectOf(file)))) });
    } else if (testExecError && !early) {
      write(String(ended++), { unloaded: { file: file.path, failure: { message: failureMessage || testExecError.message || "" } } });
    }
  }

  return {
    onTestCaseStart: (/** @type {File} */ file, /** @type {Titles} */ test) =>
      attempt(() => writeEarly(file, test, (naming) => [{ ...naming, file: file.path, state: "running" }])),
    onTestCaseResult: (/** @type {File} */ file, /** @type {Case} */ test) =>
      attempt(() => writeEarly(file, test, (naming) => resultsOf(file, test, naming))),
    onTestResult: (/** @type {File} */ file, /** @type {FileResult} */ result) => attempt(() => writeFile(file, result)),
    getLastError() {},
  };
}

/** @type {(file: File, test: Case, naming: import("./session.cjs").Naming) => import("./session.cjs").Result[]} */
function resultsOf(file, test, naming) {
  const result = { ...naming, file: file.path };
  if (test.status === "failed") return [{ ...result, state: "failed", failure: failureOf(test.failureMessages[0], test.failureDetails?.[0]) }];
  if (test.status !== "passed" || test.failing) return [{ ...result, state: "skipped" }];
  if ((test.invocations ?? 1) === 1) return [{ ...result, state: "passed" }];
  return [{ ...result, state: "failed", failure: failureOf(test.retryReasons?.[0] ?? "it passed only when it was tried again") }, { ...result, state: "passed" }];
}

/**
 * An error loses its class on the way from a worker, so its text has to tell as well.
 * @param {string} text
 * @param {unknown} [error]
 * @returns {import("./session.cjs").Failure}
 */
function failureOf(text = "", error) {
  const stack = text.replace(/\x1b\[[\d;]*m/g, "");
  const message = stack.split(/\n\s+at /)[0];
  return {
    message, stack,
    actual: /^(Received( value)?:\s+"?undefined"?|Received has value: undefined)$/m.test(message) ? "undefined" : "",
    isAssertion: session.failureOf(error).isAssertion || Object(error).matcherResult !== undefined || /^(\w*Error: )?(expect[.(]|assert[.(])|^\w*AssertionError/.test(message),
  };
}

module.exports = { attach };
