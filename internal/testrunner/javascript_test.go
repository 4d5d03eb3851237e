package testrunner

import (
	"fmt"
	"strings"
	"testing"

	"kelix/internal/testresult"
)

func TestTemplateOf(t *testing.T) {
	source := "test.each(rows)('adds %i to %i', f); it.each(rows)(\"adds $a.b\", f); test(`sells ${n} at 5%`, f);\n" +
		"test.each(rows)('%d%% off', f); test('adds 1 to 1', f); format('has %s')"
	for title, want := range map[string]string{
		"adds 1 to 2": "adds %i to %i", "adds tea": "adds $a.b", "sells 3 at 5%": "sells ${n} at 5%", "10% off": "%d%% off",
		"adds 1 to 1": "", "has tea": "", "it adds tea": "",
	} {
		if got := templateOf(title, source); got != want {
			t.Errorf("%q comes from %q, not from %q", title, want, got)
		}
	}
}

func TestAssertionsThatOnlyCheckAName(t *testing.T) {
	// The ^ marks the place that the stack gives.
	for statement, want := range map[string]testresult.Outcome{
		`assert.^equal(typeof cart.total, "function");`:                testresult.Missing,
		"assert.^equal(\n  typeof cart.total,\n  'function'\n)\nf()":   testresult.Missing,
		`assert.^ok("total" in cart)`:                                  testresult.Missing,
		`assert.^notEqual(cart.total, undefined)`:                      testresult.Missing,
		`expect(cart).^toHaveProperty("total")`:                        testresult.Missing,
		"expect(cart.total)\n  .^toBeDefined()":                        testresult.Missing,
		`expect(cart).^toHaveProperty("total", 3)`:                     testresult.Failed,
		`expect(cart.total).^toBe(3)`:                                  testresult.Failed,
		`assert.^equal(typeof cart.total(), "number")`:                 testresult.Failed,
		`expect(cart.find(id)).^toBeDefined()`:                         testresult.Failed,
		"expect(cart.find()).^toBe(1)\nexpect(cart.add).toBeDefined()": testresult.Failed,
	} {
		before, _, _ := strings.Cut(statement, "^")
		line, column := strings.Count(before, "\n")+1, len(before)-strings.LastIndex(before, "\n")
		failure := nodeFailure{IsAssertion: true, Actual: "undefined", Stack: fmt.Sprintf(
			"Error\n    at check (/shop/node_modules/chai/index.js:1:1)\n    at Context.<anonymous> (file:///my%%20shop/a.js:%d:%d)", line, column)}
		sources := map[string]string{"/my shop/a.js": strings.Replace(statement, "^", "", 1)}
		if got := failure.outcome(func(file string) string { return sources[file] }); got != want {
			t.Errorf("%s is %s, not %s", statement, got, want)
		}
	}
}

func FuzzNodeRecords(f *testing.F) {
	f.Add(`{"call":1}`+"\n"+`{"key":"a","tests":[{"title":"adds 1","failure":{"isAssertion":true,"stack":"  at /a.js:2:4"}}]}`+"\n{", "test(`adds ${n}`, () => expect(a)\n  .toBeDefined())")
	f.Fuzz(func(t *testing.T, records, source string) {
		keys := map[string]bool{}
		for _, record := range parseNodeRecords([]byte(records)) {
			if keys[record.Key] {
				t.Errorf("%q was not replaced", record.Key)
			}
			keys[record.Key] = true
			for _, test := range record.Tests {
				outcome := test.Failure.outcome(func(string) string { return source })
				if template := templateOf(test.Title, source); !outcome.IsFailure() || !strings.Contains(source, template) {
					t.Errorf("%+v is %s, from the template %q", test, outcome, template)
				}
			}
		}
	})
}
