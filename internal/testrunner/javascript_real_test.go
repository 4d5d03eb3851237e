//go:build real

package testrunner

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"kelix/internal/testresult"
	"kelix/loop/site"
)

// nodeSample is a project whose check is npm test. The flag asks its runner for tests by name.
func nodeSample(name, runner, flag string) sample {
	return sample{
		name: name, runner: runner, check: "npm test", programs: []string{"node", "npm", "npx"},
		selecting: func(word string) string { return flag + word },
		prepare: func(t *testing.T, dir string) {
			t.Setenv("npm_config_update_notifier", "false")
			t.Setenv("npm_config_offline", "true")
			t.Setenv("TMPDIR", t.TempDir())
			t.Setenv("CI", "") // which would keep snapshots from being written
			// A folder of the project's own takes the caches.
			for _, installed := range []string{".bin", "jest", "vitest"} {
				_ = os.Mkdir(filepath.Join(dir, "node_modules"), 0o777)
				if err := os.Symlink(filepath.Join(os.Getenv("KELIX_REAL"), "node_modules", installed), filepath.Join(dir, "node_modules", installed)); err != nil {
					t.Fatal(err)
				}
			}
		},
	}
}

var (
	nodeTestSample = nodeSample("nodetest", "node:test", "node --test --test-name-pattern ")
	vitestSample   = nodeSample("vitest", "Vitest", "npx vitest run -t ")
	jestSample     = nodeSample("jest", "Jest", "npm test -- -t ")
)

func TestRealNodeTest(t *testing.T) { testRealRunner(t, nodeTestSample) }
func TestRealVitest(t *testing.T)   { testRealRunner(t, vitestSample) }
func TestRealJest(t *testing.T)     { testRealRunner(t, jestSample) }

// expectEndings checks the tests of one file, each given as "name: outcome".
func (p sampleProject) expectEndings(exit site.Exit, file string, want ...string) {
	p.Helper()
	var got []string
	for _, test := range exit.Tests.Tests {
		if name, isInFile := strings.CutPrefix(test.Name, file+" > "); isInFile {
			got = append(got, name+": "+string(test.Outcome))
		}
		if strings.Contains(test.Output, p.dir) || strings.Contains(test.Output, "\x1b") || test.Outcome.IsFailure() && test.Output == "" {
			p.Errorf("the output of %+v", test)
		}
	}
	if diff := cmp.Diff(slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(got))); diff != "" {
		p.Errorf("%s (-want +got):\n%s", file, diff)
	}
}

func (p sampleProject) expectUnloadedFiles(exit site.Exit, want ...string) {
	p.Helper()
	var got []string
	for _, file := range exit.Tests.Unloaded {
		if got = append(got, file.Name); !strings.Contains(file.Output, "absent") {
			p.Errorf("%+v does not give the cause", file)
		}
	}
	if !slices.Equal(got, want) {
		p.Errorf("unloaded are %q, not %q", got, want)
	}
}

func TestRealNodeTestEndings(t *testing.T) {
	p := nodeTestSample.open(t)
	const head = `const assert = require("node:assert/strict"), { before, describe, test } = require("node:test"), cart = { find() {} };` + "\n"
	p.write("more/endings.test.cjs", head+`
test("typeof", () => assert.equal(typeof cart.total, "function"));
test("ok", () => assert.ok(cart.total));
test("no result", () => assert.ok(cart.find(1)));
test("unknown", () => total());
test("other error", () => assert.throws(() => cart.total(), RangeError));
test("no error", () => assert.throws(() => cart.find()));
test("slow", { timeout: 1 }, (t) => new Promise((done) => { const timer = setTimeout(done, 1e6); t.signal.onabort = () => clearTimeout(timer); }));
test("to do", { todo: true }, () => assert.fail());
test("twice", () => {});
test("twice", () => assert.fail());
test("outer", async (t) => { await t.test("inner", () => assert.equal(1, 2)); });
describe("hook", () => { before(() => cart.open()); test("after it", () => {}); });
test("starts a runner", () => {
  const env = { ...process.env, NODE_TEST_CONTEXT: undefined };
  assert.match(require("node:child_process").execSync("node --test --test-name-pattern adds tests/add.test.js", { env }).toString(), /adds/);
  assert.equal(env.NODE_OPTIONS, undefined);
});`)
	p.write("more/dies.test.cjs", head+`test("first", () => {}); test("dies", () => process.kill(process.pid, "SIGKILL"));`)
	p.write("more/import.test.js", `import test from "node:test"; import { absent } from "../cart.js"; test("never", () => {});`)
	p.write("more/require.test.cjs", head+`test("never", () => {}); require("./absent");`)
	p.write("more/suite.test.cjs", head+`describe("never", () => absent());`)
	exit, _ := p.run("node --test more/*", testresult.Request{})
	p.expectEndings(exit, "more/endings.test.cjs", "typeof: missing", "ok: missing", "no result: failed", "unknown: missing", "other error: missing",
		"no error: failed", "slow: crashed", "to do: skipped", "twice: passed", "twice (#2): failed", "outer: failed", "outer > inner: failed",
		"hook > after it: missing", "starts a runner: passed")
	p.expectEndings(exit, "more/dies.test.cjs", "first: passed", "dies: crashed")
	p.expectEndings(exit, "tests/add.test.js")
	p.expectUnloadedFiles(exit, "more/import.test.js", "more/require.test.cjs", "more/suite.test.cjs")
	if exit.Tests.Selects {
		t.Error("a test's own runner counts as a selection")
	}
}

func TestRealNodeTestCalls(t *testing.T) {
	p := nodeTestSample.open(t)
	p.write("run.js", `import { run } from "node:test"; run({ files: ["tests/add.test.js"] }).resume();`)
	for command, printed := range map[string]string{
		"node tests/add.test.js": "adds",
		"node run.js":            "",
		"cd tests && NODE_OPTIONS=--no-warnings node --test add.test.js": "adds",
		`"$(node -p process.execPath)" --test tests/add.test.js`:         "adds",
		"node --test --test-reporter dot tests/add.test.js":              "..",
		"node --test --experimental-test-coverage tests/add.test.js":     "cart.js",
	} {
		exit, output := p.run(command, testresult.Request{})
		p.expectEndings(exit, "tests/add.test.js", "adds: passed", "skips: skipped")
		if !exit.OK() || len(exit.Tests.Tests) != 2 || !strings.Contains(output, printed) || strings.Contains(output, "session.cjs") {
			t.Errorf("%s %s", command, exit)
		}
	}

	p.write("all.js", `import "./tests/add.test.js";`)
	exit, _ := p.run("node --test all.js", testresult.Request{Trial: true, OnlyFiles: []string{"tests/add.test.js"}})
	if adds := testOf(exit, "adds"); adds.File != "tests/add.test.js" || adds.Selector != "all.js" {
		t.Errorf("an imported test is %+v", adds)
	}
	exit, _ = p.run("npm test", testresult.Request{Trial: true, Only: []testresult.Test{{Runner: "go test", File: "cart_test.go"}}})
	if !exit.OK() || len(exit.Tests.Tests) > 0 {
		t.Errorf("for another runner's test the command %s, with %+v", exit, exit.Tests)
	}
}

func TestRealNodeKeepsAPackageScriptsDefault(t *testing.T) {
	p := nodeTestSample.open(t)
	p.write("package.json", `{"type": "module", "scripts": {"test": "export NODE_OPTIONS=${NODE_OPTIONS:---no-warnings}; echo has $NODE_OPTIONS; node --test tests/add.test.js"}}`)
	exit, printed := p.run("npm test", testresult.Request{})
	if p.expectEndings(exit, "tests/add.test.js", "adds: passed", "skips: skipped"); !strings.Contains(printed, "has --no-warnings\n") {
		t.Error("the default was lost")
	}
}

// A stand-in does what Yarn does to PATH.
func TestRealNodeBehindYarn(t *testing.T) {
	p := nodeTestSample.open(t)
	p.write("yarn.cjs", `process.env.PATH = require("path").dirname(process.execPath) + ":" + process.env.PATH;
require("child_process").spawn("NODE_OPTIONS=--no-warnings node --test tests/add.test.js", { shell: true, stdio: "inherit" });`)
	exit, _ := p.run("node yarn.cjs", testresult.Request{})
	p.expectEndings(exit, "tests/add.test.js", "adds: passed", "skips: skipped")
}

func TestRealNodeWithoutTests(t *testing.T) {
	p := nodeTestSample.open(t)
	p.write("again.cjs", `if (process.env.AGAIN) console.log("ran"); else require("child_process").execSync("AGAIN=1 node again.cjs", { stdio: "inherit" });`)
	for _, command := range []string{
		"node again.cjs",
		`node $(node --permission -e "" && echo --permission || echo --experimental-permission) -p '"ran"'`,
	} {
		if exit, output := p.run(command, testresult.Request{}); !exit.OK() || !strings.Contains(output, "ran") || len(exit.Tests.Runners) > 0 {
			t.Errorf("%s %s, with %+v", command, exit, exit.Tests)
		}
	}
}

// endingsSource suits both Jest and Vitest.
const endingsSource = `
const cart = { find() {} };
expect.extend({ toBeCheap: (price) => ({ pass: false, message: () => "it is dear" }) });
test("defined", () => { expect(cart.total).toBeDefined(); });
test("function", () => {
  expect(cart.total)
    .toBeInstanceOf(Function);
});
test("typeof", () => { expect(typeof cart.total).toBe("function"); });
test("no result", () => { expect(cart.find).toBeDefined(); expect(cart.find(1)).toBeDefined(); });
test("no error", () => { expect(() => cart.find()).toThrow(); });
test("no rejection", () => expect(Promise.resolve(1)).rejects.toThrow());
test("own matcher", () => { expect(9).toBeCheap(); });
test("count", () => { expect.assertions(1); });
test("throws", () => { JSON.parse("{"); });
test("slow", () => new Promise(() => {}), 1);
test("snapshot", () => { expect(1).toMatchSnapshot(); });
test("old snapshot", () => { expect(1).toMatchInlineSnapshot(` + "`2`" + `); });
test.todo("to do");
test.each([7])("row %i", () => {});
test.skip("twice", () => {});
test("twice", () => {});
describe("hook", () => { beforeAll(() => cart.open()); test("after it", () => {}); });
test("environment", () => { expect(Object.keys(process.env).join()).not.toMatch(/KELIX_TEST|NODE_OPTIONS/); });
`

func TestRealJestAndVitestEndings(t *testing.T) {
	for _, c := range []struct {
		sample
		command, load, retried string
	}{
		{jestSample, "npx jest --bail -u --coverage --maxWorkers 2 more", `require("./absent");`, `jest.retryTimes(1, { logErrorsBeforeRetry: true }); test("retried",`},
		{vitestSample, "npx vitest run --globals --bail 1 --update --dir more", `import "./absent";`, `test("retried", { retry: 1 },`},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := c.open(t)
			p.write("more/endings.test.js", endingsSource)
			p.write("more/retried.test.js", "let tries = 0; "+c.retried+" () => { expect(++tries).toBe(2); });")
			p.write("more/load.test.js", c.load)
			exit, _ := p.run(c.command, testresult.Request{Trial: true})
			p.expectEndings(exit, "more/endings.test.js", "defined: missing", "function: missing", "typeof: missing", "no result: failed", "no error: failed",
				"no rejection: failed", "own matcher: failed", "count: failed", "throws: crashed", "slow: crashed", "snapshot: missing", "old snapshot: failed",
				"to do: skipped", "twice: skipped", "twice (#2): passed", "hook > after it: missing", "environment: passed", "row 7: passed")
			if !slices.ContainsFunc(exit.Tests.Tests, func(test testresult.Test) bool {
				return test.Name == "more/endings.test.js > row 7" && test.Title == "row %i" && test.Case == " > row 7"
			}) {
				t.Error("a row lacks its title")
			}
			p.expectEndings(exit, "more/retried.test.js", "retried: failed", "retried: passed")
			p.expectUnloadedFiles(exit, "more/load.test.js")
			source, _ := os.ReadFile(filepath.Join(p.dir, "more/endings.test.js"))
			if _, err := os.Stat(filepath.Join(p.dir, "more/__snapshots__")); err == nil || string(source) != endingsSource {
				t.Error("a trial wrote a snapshot")
			}
		})
	}
}

func TestRealJestAndVitestKeepReporters(t *testing.T) {
	needFullMatrix(t)
	const reporter = `class { onRunComplete() { console.log("own reporter"); } onInit() { this.onRunComplete(); } }`
	for _, c := range []struct {
		sample
		files    map[string]string
		commands map[string]string // with what each prints
	}{
		{jestSample, map[string]string{
			"jest.config.js": `module.exports = { reporters: ["./own.js"], testRegex: "add.test" };`,
			"own.js":         "module.exports = " + reporter,
			"start.js":       `require("jest").run([]);`,
		}, map[string]string{
			"node --experimental-vm-modules node_modules/jest/bin/jest.js":          "own reporter",
			"NODE_OPTIONS=--no-warnings node_modules/.bin/jest --reporters default": "Tests: ",
			"node start.js": "own reporter",
		}},
		{vitestSample, map[string]string{
			"vitest.config.js": `export default { test: { reporters: [new (` + reporter + `)()], include: ["tests/add.*"] } };`,
		}, map[string]string{
			"NODE_OPTIONS=--no-warnings npm test":         "own reporter",
			"node_modules/.bin/vitest run --reporter tap": "TAP version",
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := c.open(t)
			for name, text := range c.files {
				p.write(name, text)
			}
			for command, printed := range c.commands {
				exit, output := p.run(command, testresult.Request{})
				p.expect(exit, true, map[string]testresult.Outcome{"adds": testresult.Passed, "skips": testresult.Skipped})
				if !strings.Contains(output, printed) {
					t.Errorf("%s did not print %q", command, printed)
				}
			}
		})
	}
}
