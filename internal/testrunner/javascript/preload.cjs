// @ts-check
// Every Node process of a check loads this first, so it has only syntax that old versions know.
"use strict";

try {
  // Node is reached, so a later call with the same words is a new one, and not a shim that hands this one back.
  if (/\/node$/.test(process.env.KELIX_WRAPPED_CALL || "")) delete process.env.KELIX_WRAPPED_CALL;
  if (process.env.KELIX_TEST_RESULTS && require("worker_threads").isMainThread) {
    const session = require("./session.cjs");
    if (/\/(np[mx]-cli|pnpm|yarn)[^/]*$|\/npm-run-all2?\//.test(session.entry)) session.keepDefaultOptions();
    if (/\/yarn[^/]*$/.test(session.entry)) {
      session.keepWrappersFirst();
    } else if (/\/node_modules\/(mocha|ava|tap|jasmine|@playwright\/test)\//.test(session.entry)) {
      session.hideFromTests();
    } else if (!require("./vitest.cjs").attach() && !require("./nodetest.cjs").attach()) {
      require("./jest.cjs").attach();
    }
  }
} catch (_) {
  // The whole command then stands for one test.
}
