package testrunner

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"kelix/internal/testresult"
	"kelix/loop/site"
)

var junitRequest = testresult.Request{JUnit: []string{"**/out/*.xml"}}

func junitProject(t *testing.T) sampleProject {
	t.Helper()
	p := sample{name: "junit", check: "sh run.sh", programs: []string{"git"}}.open(t)
	for _, args := range [][]string{{"init", "-q"}, {"add", "-f", "out/tracked.xml"}} {
		if out, err := exec.Command("git", append([]string{"-C", p.dir}, args...)...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	return p
}

// resultLines has one line for each test.
func resultLines(exit site.Exit) (lines []string) {
	for _, test := range exit.Tests.Tests {
		lines = append(lines, strings.TrimSpace(string(test.Outcome)+" "+test.Name+" | "+test.File))
	}
	return lines
}

func TestJUnitFilesGiveTheResultsOfAnyRunner(t *testing.T) {
	const passed, skipped = testresult.Passed, testresult.Skipped
	p := junitProject(t)
	exit, _ := p.run("sh check.sh", junitRequest)
	p.expect(exit, true, map[string]testresult.Outcome{"adds": passed, "skips": skipped, "compares": passed, "crashes": passed, "rows": passed})
	p.expectNamesAndFiles(exit)
	if got := Recognise(os.DirFS(p.dir), []string{"sh check.sh"}); got != nil || !slices.Equal(exit.Tests.Runners, []string{"JUnit XML"}) {
		t.Errorf("recognised %q, and ran %q", got, exit.Tests.Runners)
	}
	p.use("wrong")
	exit, _ = p.run("sh check.sh", junitRequest)
	p.expect(exit, false, map[string]testresult.Outcome{"adds": passed, "skips": skipped, "compares": testresult.Failed, "crashes": testresult.Crashed, "rows": passed})
	p.use("unnamed")
	if exit, _ = p.run("sh check.sh", junitRequest); testOf(exit, "compares").Outcome != testresult.Missing {
		t.Errorf("got %+v", exit.Tests)
	}
}

func TestJUnitFilesOfAnEarlierRunAreNotRead(t *testing.T) {
	const report = `'<testsuite><testcase name="%s"/></testsuite>'`
	p := junitProject(t)
	for _, c := range []struct{ command, want string }{
		{"true", ""},
		{"printf " + report + " a > out/tracked.xml", "passed a |"},
		{"printf " + report + " b > out/tracked.xml", "passed b |"},
		{"true", ""},
		{"printf " + report + " c >> out/added.xml", "passed c |"},
		{"printf " + report + " d >> out/added.xml", "passed d |"},
		{"test -f out/tracked.xml && test -f out/other.xml && test ! -f out/added.xml && mkfifo out/pipe.xml", ""},
		{"true", ""},
	} {
		if exit, _ := p.run(c.command, junitRequest); !exit.OK() || strings.Join(resultLines(exit), "\n") != c.want {
			t.Errorf("%s: it %s, with %q", c.command, exit, resultLines(exit))
		}
	}
}

func TestJUnitFilesAsToolsWriteThem(t *testing.T) {
	const plain = `<testsuite name="s"><testcase name="café"/></testsuite>`
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(`<?xml version="1.0" encoding="UTF-16"?>` + plain)
	p := junitProject(t)
	p.write("web/cart.test.js", "")
	p.write("web/src/test/kotlin/shop/CartTest.kt", "")
	for name, c := range map[string]struct{ text, want string }{
		"a byte order mark": {"\ufeff<?xml version='1.0'?>" + plain, "passed s > café |"},
		"UTF-16":            {utf16, "passed s > café |"},
		"UTF-16 by name":    {`<?xml version="1.0" encoding="utf-16"?>` + plain, "passed s > café |"},
		"Latin-1":           {`<?xml version="1.1" encoding="ISO-8859-1"?>` + strings.Replace(plain, "é", "\xe9", 1), "passed s > café |"},
		"two documents":     {"<?xml version='1.0'?>" + plain + "<?xml version='1.0'?><testsuite><testcase name='b'/></testsuite>", "passed s > café |\npassed b |"},
		"control bytes":     {"<testsuite><testcase name='a'><failure message='&#27;[1m&#x0;'>\x1b[0m\xff</failure></testcase></testsuite>", "failed a |"},
		"cut off":           {`<testsuites><testsuite><testcase name="a"/><testcase name="b"><fail`, "passed a |"},
		"not XML":           {"ok 1", ""},
		"empty":             {"", ""},
		"nested": {
			`<testsuites name="all" time="1>2"><testcase name="top"/><testsuite name="a" file="cart.test.js"><testsuite name="b"><testcase name="c"/></testsuite></testsuite></testsuites>`,
			"passed top |\npassed cart.test.js > a > b > c | web/cart.test.js",
		},
		"absolute paths": {
			`<testsuite name="ROOT/phpunit.xml"><testcase name="a" file="ROOT/web/cart.test.js"/></testsuite>`, "passed web/cart.test.js > phpunit.xml > a | web/cart.test.js",
		},
		"Gradle": {
			`<testsuite name="shop.CartTest"><testcase classname="shop.CartTest" name="a()"><failure type="java.lang.NullPointerException">at Assert.java</failure></testcase>` +
				`<testcase classname="shop.CartTest" name="b()"><failure type="org.opentest4j.AssertionFailedError"/></testcase></testsuite>`,
			"crashed shop.CartTest > a() | web/src/test/kotlin/shop/CartTest.kt\nfailed shop.CartTest > b() | web/src/test/kotlin/shop/CartTest.kt",
		},
		"not run":  {`<testsuite><testcase name="a" status="notrun"/></testsuite>`, "skipped a |"},
		"flaky":    {`<testsuite><testcase name="a"><flakyFailure message="1 != 2"/></testcase><testcase name="b"/></testsuite>`, "passed a |\npassed b |\nfailed a |"},
		"repeated": {`<testsuite><testcase name="a"/><testcase name="a"/><testcase name="a"><error/></testcase></testsuite>`, "passed a |\ncrashed a |"},
	} {
		p.write("report", strings.ReplaceAll(c.text, "ROOT", p.dir))
		exit, _ := p.run("mkdir -p web/out && cp report web/out/report.xml", junitRequest)
		if diff := cmp.Diff(c.want, strings.Join(resultLines(exit), "\n")); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestJUnitFilesDoNotRepeatAKnownRunner(t *testing.T) {
	pytest := testresult.Test{Runner: "pytest", Name: "tests/test_cart.py::test_rows[1]", Title: "test_rows", Case: "[1]", File: "tests/test_cart.py"}
	goTest := testresult.Test{Runner: "Go", Name: "cart.TestRows/one", Title: "TestRows", Case: "/one", File: "cart/cart_test.go"}
	jest := testresult.Test{Runner: "Jest", Name: "cart.test.js > cart > adds up", Title: "adds up", File: "cart.test.js"}
	for attributes, isKnown := range map[string]bool{
		`classname="tests.test_cart" name="test_rows[1]"`:  true,
		`classname="tests.test_cart" name="test_rows[2]"`:  false,
		`classname="tests.test_price" name="test_rows[1]"`: false,
		`classname="shop/cart" name="TestRows/one"`:        true,
		`classname="cart adds up" name="cart adds up"`:     true,
		`classname="test" name="adds up"`:                  true,
		`name="adds up" file="/shop/cart_spec.rb"`:         false,
	} {
		fromXML := junitTest(&session{Root: "/shop"}, "/shop/out.xml", parseJUnit("<testcase " + attributes + "/>")[0])
		report := testresult.Report{Runners: []string{"Go", junitName}, Tests: []testresult.Test{pytest, fromXML, goTest, jest}}
		dropRepeatedJUnit(&report)
		if slices.Contains(report.Tests, fromXML) == isKnown || slices.Contains(report.Runners, junitName) == isKnown || len(report.Tests) < 3 {
			t.Errorf("%s: got %+v", attributes, report)
		}
	}
}

func FuzzJUnit(f *testing.F) {
	f.Add([]byte(`<?xml version="1.0" encoding="latin1"?><testsuites><testsuite name="s"><testcase name="a[1]"><flakyError/></testcase><testcase name="b(int)"><failure>x`))
	s := &session{Root: filepath.Join(f.TempDir(), "shop")}
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, c := range parseJUnit(decodeXML(data)) {
			fromMaven := mavenTest(s, mavenModule{Dir: s.Root}, c.Classname, c.Name)
			fromMaven.Outcome, fromMaven.Output = mavenOutcome(c)
			for _, test := range []testresult.Test{junitTest(s, filepath.Join(s.Root, "out.xml"), c), fromMaven} {
				if test.Outcome == "" || !strings.HasSuffix(test.Name, test.Case) || len(test.Output) > 5000 {
					t.Errorf("got %+v", test)
				}
			}
		}
	})
}
