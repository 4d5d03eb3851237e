// @ts-check
// Adds a reporter to the running Vitest. One on the command line would displace those of the project's config.
"use strict";

const fs = require("fs");
const path = require("path");
const session = require("./session.cjs");
const { attempt } = session;

/**
 * A file, a suite or a test.
 * @typedef {object} Task
 * @property {string} id
 * @property {string} name
 * @property {string} mode
 * @property {Task[]} [tasks]
 * @property {Task} [file]
 * @property {string} [filepath]
 * @property {string} [projectName]
 * @property {boolean} [fails]
 * @property {{state: string, retryCount?: number, errors?: {message?: string, diff?: string, expected?: string}[]}} [result]
 *
 * @typedef {{bail?: number, shard?: object, coverage: {enabled: boolean}, snapshotOptions: {updateSnapshot: string}}} Config
 * @typedef {{moduleId?: string, 1?: string}} Specification
 * @typedef {object} Vitest
 * @property {string} mode
 * @property {Config} config
 * @property {{config: Config}[]} projects
 * @property {object[]} reporters
 * @property {{idMap: Map<string, Task>, getFiles(): Task[]}} state
 * @property {(...rest: unknown[]) => Promise<unknown>} start
 * @property {(files: Specification[], ...rest: unknown[]) => Promise<unknown>} runFiles
 */

function attach() {
  const home = /^(.*\/vitest)\/(vitest\.mjs|dist\/cli\.js)$/.exec(session.entry)?.[1];
  if (!home) return false;
  session.hideFromTests();
  if (session.wantedFiles("Vitest")?.length === 0) process.exit(0);
  if (!session.needsResults(session.hasNameFilter())) return true;
  // Vitest loads the same modules, and then starts a server before it uses them.
  const load = (/** @type {string} */ file) => import(require("url").pathToFileURL(path.join(home, "dist", file)).href);
  if (parseInt(JSON.parse(session.textOf(path.join(home, "package.json"))).version) < 3) {
    load("node.js").then((exported) => extendSequencer(exported.BaseSequencer.prototype)).catch(() => {});
    return true;
  }
  // Only this part of the package exports the class.
  for (const name of fs.readdirSync(path.join(home, "dist/chunks")).filter((name) => name.startsWith("cli-api."))) {
    load(`chunks/${name}`).then((chunk) => extend(Object.values(chunk).find((value) => value?.name === "Vitest").prototype)).catch(() => {});
  }
  return true;
}

/** @param {Vitest} prototype */
function extend(prototype) {
  const { start, runFiles } = prototype;
  if (typeof start !== "function" || typeof runFiles !== "function") return;
  prototype.start = function (...rest) {
    attempt(() => prepare(this));
    return start.apply(this, rest);
  };
  prototype.runFiles = function (files, ...rest) {
    // Shards are cut later, from the files that are left.
    const wanted = this.config.shard ? files : onlyWanted(files);
    if (wanted.length === 0 && files.length > 0) process.exit(0);
    return runFiles.call(this, wanted, ...rest);
  };
}

/**
 * Before version 3 the class is not exported, but its sequencer is.
 * @param {{ctx: Vitest, sort(files: Specification[]): unknown}} prototype
 */
function extendSequencer(prototype) {
  const { sort } = prototype;
  let isPrepared = false;
  prototype.sort = function (files) {
    if (!isPrepared) attempt(() => prepare(this.ctx));
    isPrepared = true;
    return sort.call(this, onlyWanted(files));
  };
}

/** @param {Vitest} vitest */
function prepare(vitest) {
  const write = vitest.mode === "test" && session.openResults("vitest", session.hasNameFilter());
  if (write) vitest.reporters.push(newReporter(vitest, write));
  for (const { config } of session.isTrial ? [vitest, ...vitest.projects] : []) {
    config.bail = 0;
    config.coverage.enabled = false;
    config.snapshotOptions.updateSnapshot = "none";
  }
}

/** @param {Specification[]} files */
function onlyWanted(files) {
  const wanted = session.wantedFiles("Vitest");
  return wanted ? files.filter((file) => wanted.includes(session.realPath(file.moduleId ?? file[1] ?? ""))) : files;
}

/** @type {(vitest: Vitest, write: import("./session.cjs").Write) => object} */
function newReporter(vitest, write) {
  /** @type {Map<string, () => void>} */
  const writers = new Map();

  function addWriters(/** @type {Task} */ file) {
    const name = session.newNamer();
    /** @type {(task: Task, above: Task[]) => void} */
    const visit = (task, above) => {
      if (task.tasks) return task.tasks.forEach((child) => visit(child, [...above, task]));
      const naming = name(above.slice(1).map((suite) => suite.name), task.name, file.projectName ? ` [${file.projectName}]` : "");
      writers.set(task.id, () => write(task.id, { tests: endingsOf(task, above).map((ending) => ({ ...naming, ...ending, file: file.filepath ?? "" })) }));
    };
    visit(file, []);
  }

  function onTaskUpdate(/** @type {[string][]} */ updates) {
    for (const [id] of updates) {
      const task = vitest.state.idMap.get(id);
      if (task?.file && !task.tasks && !writers.has(id)) addWriters(task.file);
      writers.get(id)?.();
    }
  }

  function onEnd() {
    for (const file of vitest.state.getFiles()) {
      addWriters(file);
      const error = file.result?.errors?.[0];
      if (error && !file.tasks?.length) write(file.id, { unloaded: { file: file.filepath ?? "", failure: failureOf(error) } });
    }
    writers.forEach((writer) => writer());
  }

  return {
    onTaskUpdate: (/** @type {[string][]} */ updates) => attempt(() => onTaskUpdate(updates)),
    onTestRunEnd: () => attempt(onEnd),
    onFinished: () => attempt(onEnd), // before Vitest 3
  };
}

/** @type {(test: Task, above: Task[]) => {state: import("./session.cjs").State, failure?: import("./session.cjs").Failure}[]} */
function endingsOf({ result, mode, fails }, above) {
  const failed = (/** @type {object | undefined} */ error) => ({ state: /** @type {const} */ ("failed"), failure: failureOf(error) });
  switch (result?.state) {
    case "run":
      return [{ state: "running" }];
    case "fail":
      return [failed(result.errors?.[0])];
    case "pass":
      if (fails) return [{ state: "skipped" }];
      return result.retryCount && result.errors?.length ? [failed(result.errors[0]), { state: "passed" }] : [{ state: "passed" }];
  }
  // Vitest skips the tests of a suite whose beforeAll has failed.
  const broken = (result || mode === "run") && above.find((suite) => suite.result?.errors?.length && !hasRun(suite));
  if (broken) return [failed(broken.result?.errors?.[0])];
  return mode === "skip" || mode === "todo" || result ? [{ state: "skipped" }] : [];
}

/** @type {(task: Task) => boolean} */
const hasRun = (task) => task.tasks?.some(hasRun) ?? (task.result?.state === "pass" || task.result?.state === "fail");

/** @param {{message?: string, diff?: string, expected?: string}} [error] */
function failureOf(error) {
  const failure = session.failureOf(error);
  const isSnapshot = /^Snapshot .* mismatched/s.test(error?.message ?? "");
  if (isSnapshot && (error?.expected ?? "undefined") === "undefined") return { ...failure, message: `${failure.message}: new snapshot was not written` };
  return {
    ...failure,
    message: [failure.message, error?.diff].filter(Boolean).join("\n"),
    // Snapshots, matchers that are added with expect.extend and counts of assertions throw plain errors.
    isAssertion: failure.isAssertion || isSnapshot || (error?.expected ?? "undefined") !== "undefined" ||
      /^(expected (number of assertions|any number of assertion)|promise (resolved|rejected) .* instead of)/s.test(error?.message ?? "") ||
      /__VITEST_EXTEND_ASSERTION__|JestExtendError/.test(JSON.stringify(error) ?? ""),
  };
}

module.exports = { attach };
