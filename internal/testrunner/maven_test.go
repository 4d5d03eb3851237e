package testrunner

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"kelix/internal/testresult"
	"kelix/loop/site"
)

func TestMavenArguments(t *testing.T) {
	t.Setenv("MAVEN_ARGS", "")
	for args, want := range map[string]mavenArgs{
		"test -fae":                                   {pom: "/absent"},
		"-f a/pom.xml -Dtest=A -D test=B test":        {mavenSelection{Unit: "B"}, "/absent/a/pom.xml"},
		"--file=/b.xml --define it.test=A verify":     {mavenSelection{Integration: "A"}, "/b.xml"},
		"clean test -Dtest=A -DfailIfNoTests=false":   {mavenSelection{Unit: "A", AllowsNone: true}, "/absent"},
		"test-compile -Dtest=A -DfailIfNoTests=false": {pom: "/absent"},
		"test-compile surefire:test -Dtest=A":         {mavenSelection{Unit: "A"}, "/absent"},
	} {
		if got := parseMavenArgs("/absent", strings.Fields(args)); got != want {
			t.Errorf("%s: got %+v", args, got)
		}
	}
	if namesTests("!A, !B") || !namesTests("!A,B") {
		t.Error("only a list that names a test to run is a selection")
	}
	if got := strings.Join(withoutInstall(strings.Fields("-pl install deploy")), " "); got != "-pl install verify" {
		t.Errorf("got %s", got)
	}
}

func TestMavenTrialRunsNoFewerTestsThanWanted(t *testing.T) {
	const none = "KelixWantsNoOther"
	only := func(runner, selector string) testresult.Request {
		return testresult.Request{Only: []testresult.Test{{Runner: runner, Selector: selector}}}
	}
	files := func(names ...string) testresult.Request { return testresult.Request{OnlyFiles: names} }
	for name, c := range map[string]struct {
		request testresult.Request
		plugin  string
		want    string
	}{
		"a class":              {only("Maven", "surefire a.ATest"), "", "-Dtest=" + none + ",a/ATest* -Dit.test=" + none},
		"files":                {files("a/ATest.java", "a/AIT.java", "a_test.go"), "", "-Dtest=ATest*," + none + " -Dit.test=AIT*," + none},
		"another runner's":     {only("Go", ""), "", "-Dtest=" + none + " -Dit.test=" + none},
		"no class":             {only("Maven", ""), "", ""},
		"from an XML file":     {only("JUnit XML", ""), "", ""},
		"an unusual file":      {files("ATest.java", "ASpec.groovy"), "", ""},
		"the pom's own choice": {files("ATest.java"), "<excludes/>", ""},
		"reports elsewhere":    {only("Maven", "surefire a.ATest"), "<reportsDirectory/>", ""},
	} {
		p := sampleProject{T: t, dir: t.TempDir()}
		p.write("pom.xml", "<project><plugin>maven-surefire-plugin"+c.plugin+"</plugin></project>")
		properties := mavenTrialProperties(&session{Request: c.request}, &mavenRun{Modules: mavenModules(p.dir)})
		filters := slices.DeleteFunc(properties, func(property string) bool { return !strings.Contains(property, "test=") })
		if got := strings.Join(filters, " "); got != c.want {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestMavenThatIsKilledLeavesItsResultsSoFar(t *testing.T) {
	p := sample{name: "maven", check: "mvn test"}.open(t)
	p.write("../bin/mvn", `#!/bin/sh
		mkdir -p cart/target/surefire-reports
		echo '<testsuite><testcase classname="shop.CartTest" name="adds"/></testsuite>' > cart/target/surefire-reports/TEST-shop.CartTest.xml
		printf '[INFO] Running shop.%s\n' CartTest PriceTest
		kill -9 $PPID`)
	if err := os.Chmod(filepath.Join(p.dir, "../bin/mvn"), 0o777); err != nil {
		t.Fatal(err)
	}
	exit, _ := p.run("exec mvn test", testresult.Request{})
	want := []string{"passed cart: shop.CartTest.adds | cart/src/test/java/shop/CartTest.java", "crashed price: shop.PriceTest | price/src/test/java/shop/PriceTest.java"}
	if got := resultLines(exit); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestMavenKeepsWhatALaterCallOfMvnwReplaces(t *testing.T) {
	const unit, integration = "target/surefire-reports/TEST-A.xml", "target/failsafe-reports/TEST-B.xml"
	const passes, skips = `<testcase classname="A" name="adds"/>`, `<testcase classname="A" name="skips"><skipped/></testcase>`
	report := func(property, testCase string) string {
		return `<testsuite><properties><property name="` + property + `" value="A"/></properties>` + testCase + "</testsuite>"
	}
	both := []string{"passed A.adds |", "skipped A.skips |"}
	for name, c := range map[string]struct {
		calls   []map[string]string // the files that each one writes, or with "" removes
		want    []string
		ranNone bool
	}{
		"another selection":       {[]map[string]string{{unit: report("test", passes)}, {unit: report("test", skips)}}, both, false},
		"all tests, then none":    {[]map[string]string{{unit: report("other", passes)}, {unit: report("test", skips)}}, both, false},
		"integration tests":       {[]map[string]string{{integration: report("it.test", passes)}, {integration: report("it.test", skips)}}, both, false},
		"a clean build":           {[]map[string]string{{unit: report("test", passes)}, {unit: "", integration: report("it.test", skips)}}, both, false},
		"unit tests, then none":   {[]map[string]string{{unit: report("other", passes)}, {unit: report("it.test", passes), integration: report("it.test", skips)}}, both, false},
		"unit tests in that call": {[]map[string]string{{unit: report("it.test", passes), integration: report("it.test", skips)}}, both, true},
		"none twice":              {[]map[string]string{{unit: report("test", skips)}, {unit: report("test", skips)}}, both[1:], true},
		"nothing is left":         {[]map[string]string{{unit: report("test", passes)}, {unit: ""}}, nil, false},
	} {
		p := sampleProject{T: t, dir: t.TempDir()}
		p.write("pom.xml", "<project/>")
		s := newSession(p.dir, testresult.Request{})
		s.mvnw, s.Printed = &mavenRun{Modules: mavenModules(p.dir)}, &tail{}
		for _, files := range c.calls {
			for file, text := range files {
				if p.write(file, text); text == "" {
					os.Remove(filepath.Join(p.dir, file))
				}
			}
			s.mvnw.keepReports(s, earlierFiles{})
		}
		got := maven{}.read(s)
		if lines := slices.Sorted(slices.Values(resultLines(site.Exit{Tests: &got}))); !slices.Equal(lines, c.want) || got.SelectsNone != c.ranNone {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func FuzzMavenArguments(f *testing.F) {
	f.Add("-f a -Dtest=A install")
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, line string) {
		args := strings.Split(line, " ")
		if was, is := parseMavenArgs(dir, args), parseMavenArgs(dir, withoutInstall(args)); was != is {
			t.Errorf("%+v has become %+v", was, is)
		}
	})
}

func TestMavenClassesAreRemovedOnlyInTheWorktree(t *testing.T) {
	p := sampleProject{T: t, dir: filepath.Join(t.TempDir(), "tree")}
	p.write("target/classes/A.class", "")
	p.write("../owners/classes/A.class", "")
	if err := os.Symlink("../owners", p.dir+"/linked"); err != nil {
		t.Fatal(err)
	}
	mavenProject{{Target: p.dir + "/target"}, {Target: p.dir + "/linked"}}.removeClasses(&session{Results: filepath.Join(p.dir, ResultsFolder)})
	if left, _ := filepath.Glob(p.dir + "/*/classes"); len(left) != 1 || left[0] != p.dir+"/linked/classes" {
		t.Errorf("%v are left, want only the owner's", left)
	}
}
