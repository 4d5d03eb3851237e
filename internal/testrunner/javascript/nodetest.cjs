// @ts-check
// Watches node:test from inside the process that runs a file. A reporter would have to be named on
// the command line, where it displaces the default one, and would get copies of the errors.
"use strict";

const path = require("path");
const session = require("./session.cjs");
const { attempt } = session;

/**
 * Node's own object for a test, a suite or a hook.
 * @typedef {object} Test
 * @property {string} name
 * @property {Test | null} parent
 * @property {Test[]} subtests
 * @property {{file?: string}} [loc]
 * @property {boolean} passed
 * @property {boolean} skipped
 * @property {boolean} isTodo
 * @property {unknown} [expectFailure]
 * @property {Error & {failureType?: string} | null} error
 * @property {() => void} report
 */

function attach() {
  const isParent = process.execArgv.includes("--test");
  const isChild = !isParent && process.env.NODE_TEST_CONTEXT !== undefined;
  const source = isParent ? "" : session.textOf(session.entry);
  const importsRunner = /(from|require\(|import\()\s*["']node:test["']/.test(source);
  if (!isParent && !isChild && !importsRunner) return false;
  // A script that calls run() starts the files of the tests, as node --test does.
  const isTestFile = isChild || (importsRunner && !/\brun\(\s*[{)\w]/.test(source));

  const wanted = session.wantedFiles("node:test");
  if (wanted && (wanted.length === 0 || (isTestFile && !mayHold(session.entry, wanted)))) process.exit(0);
  if (isParent && session.isTrial) session.beforeSpawn((child) => adaptToTrial(child, wanted));

  const selects = /--test-name-pattern/.test(`${process.execArgv} ${process.env.NODE_OPTIONS}`);
  const write = session.openResults("nodetest", selects, isChild ? process.ppid : process.pid);
  if (isTestFile) session.hideFromTests();
  if (write || !isTestFile) {
    const onStart = write && isTestFile ? watchFile(write, !importsRunner && !selects) : session.hideFromTests;
    watchTests(write ?? (() => {}), isParent ? "" : session.entry, onStart);
  }
  return true;
}

/**
 * A file may have been compiled from a wanted one, or may import it.
 * @param {string} file
 * @param {string[]} wanted
 */
function mayHold(file, wanted) {
  const stem = (/** @type {string} */ name) => path.parse(name).name;
  const imports = session.textOf(file).match(/["']\.\.?\/[^"'\n]+/g)?.map((text) => path.resolve(path.dirname(file), text.slice(1))) ?? [];
  return wanted.some((other) =>
    other === file || imports.some((name) => name === other || stem(other) === path.basename(name)) ||
    (stem(other) === stem(file) && path.extname(other) !== path.extname(file)));
}

/**
 * @param {import("./session.cjs").Spawn} child
 * @param {string[] | undefined} wanted
 */
function adaptToTrial(child, wanted) {
  if (!child.envPairs?.some((pair) => pair.startsWith("NODE_TEST_CONTEXT="))) return;
  child.args = child.args.filter((word) => word !== "--test-update-snapshots");
  if (wanted && !mayHold(session.realPath(path.resolve(child.args[child.args.length - 1])), wanted)) {
    // This starts in a small part of the time that Node takes.
    Object.assign(child, { file: "/bin/sh", args: ["sh", "-c", ":"] });
  }
}

/**
 * Has the file count as not loaded until the returned function says that a test has started.
 * @param {import("./session.cjs").Write} write
 * @param {boolean} mayBeOneTest whether it counts as a test if it defines none, as a script of plain assertions does for Node
 */
function watchFile(write, mayBeOneTest) {
  const file = session.entry;
  const asTest = { file, name: "", title: path.basename(file), case: "" };
  let hasTests = false, hasThrown = false;
  write("file", { unloaded: { file, failure: { message: "the file ended before its first test" } } });
  process.on("uncaughtExceptionMonitor", (error) => attempt(() => {
    if (hasTests || hasThrown) return;
    hasThrown = true;
    const failure = session.failureOf(error);
    write("file", mayBeOneTest && failure.isAssertion ? { tests: [{ ...asTest, state: "failed", failure }] } : { unloaded: { file, failure } });
  }));
  process.on("exit", (code) => {
    if (code === 0) write("file", mayBeOneTest && !hasTests ? { tests: [{ ...asTest, state: "passed" }] } : {});
  });
  return () => {
    if (!hasTests && !hasThrown) write("file", {});
    hasTests = true;
  };
}

/**
 * @param {import("./session.cjs").Write} write
 * @param {string} entry the file that was started, or "" if all share this process
 * @param {() => void} onStart
 */
function watchTests(write, entry, onStart) {
  /** @type {Map<number, Test>} */
  const byID = new Map();
  /** @type {Map<Test, {suites: string[], naming?: import("./session.cjs").Naming, file: string}>} */
  const places = new Map();
  /** @type {Map<string, ReturnType<typeof session.newNamer>>} */
  const namers = new Map();
  /** @type {Test[]} */
  const unnamed = [];
  const isSuite = (/** @type {Test} */ test) => test.constructor.name === "Suite";

  // A test has no name yet when Node announces it.
  function placeOf(/** @type {Test} */ wanted) {
    for (const test of unnamed.splice(0)) {
      if (!test.parent) continue;
      const { suites, naming, file } = places.get(test.parent) ?? { suites: [], file: entry || (test.loc?.file ?? "") };
      const name = namers.get(file) ?? session.newNamer();
      namers.set(file, name);
      if (naming) places.set(test, { file, suites, naming: name(suites, naming.title, `${naming.case} > ${test.name}`) });
      else if (isSuite(test)) places.set(test, { file, suites: [...suites, test.name] });
      else places.set(test, { file, suites, naming: name(suites, test.name) });
    }
    return places.get(wanted);
  }

  /** @type {(id: number, test: Test, state: import("./session.cjs").State) => void} */
  function record(id, test, state) {
    const { file, naming } = placeOf(test) ?? {};
    if (!file) return;
    const failure = state === "failed" ? failureOf(test) : undefined;
    if (naming && !isSuite(test)) {
      onStart();
      write(String(id), { tests: [{ ...naming, file, source: test.loc?.file, state, failure }] });
    } else if (failure && test.subtests.length === 0) {
      onStart();
      write(String(id), { unloaded: { file, failure } });
    }
  }

  require("async_hooks").createHook({
    init(id, type, _, resource) {
      if (type !== "Test" || !["Test", "ItTest", "Suite"].includes(resource.constructor.name)) return;
      const test = /** @type {Test} */ (resource), { report } = test;
      if (typeof report !== "function") return;
      byID.set(id, test);
      unnamed.push(test);
      test.report = function () {
        byID.delete(id);
        attempt(() => record(id, test, stateOf(test)));
        return report.call(this);
      };
    },
    before(id) {
      const test = byID.get(id);
      if (test && byID.delete(id)) attempt(() => record(id, test, "running"));
    },
  }).enable();
}

/** @param {Test} test */
function stateOf(test) {
  if (test.isTodo || (test.passed && (test.skipped || test.expectFailure))) return "skipped";
  if (test.passed) return "passed";
  return test.skipped && test.error?.failureType === "cancelledByParent" ? "skipped" : "failed";
}

/**
 * @param {Test} test
 * @returns {import("./session.cjs").Failure}
 */
function failureOf(test) {
  const { error, parent } = test;
  const subtest = error?.failureType === "subtestsFailed" && test.subtests.find((other) => stateOf(other) === "failed");
  if (subtest) return failureOf(subtest);
  if (error?.failureType === "cancelledByParent" && parent?.error && parent.error.failureType !== "subtestsFailed") return failureOf(parent);
  const failure = session.failureOf(error?.cause ?? error);
  return { ...failure, isAssertion: failure.isAssertion || /^(Error: )?plan expected/.test(failure.message) };
}

module.exports = { attach };
