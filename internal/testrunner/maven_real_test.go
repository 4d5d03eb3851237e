//go:build real

package testrunner

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/mod/semver"

	"kelix/internal/testresult"
)

func mavenSample(t *testing.T, mvn, check string) sample {
	t.Helper()
	repository := filepath.Join(os.Getenv("KELIX_REAL"), "maven-repo")
	for _, needed := range []string{mvn, repository} {
		if _, err := os.Stat(needed); err != nil {
			t.Skip(err)
		}
	}
	if _, err := exec.LookPath("javac"); err != nil {
		t.Skip(err)
	}
	return sample{
		name: "maven", runner: "Maven", check: check, programs: []string{mvn, "java"},
		selecting: func(word string) string {
			return check + " -Dsurefire.failIfNoSpecifiedTests=false '-Dtest=CartTest#" + word + "'"
		},
		prepare: func(t *testing.T, dir string) {
			// Java takes the home folder from the system, and not from HOME.
			t.Setenv("MAVEN_OPTS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Duser.home="+os.Getenv("HOME")+
				" -Dorg.slf4j.simpleLogger.log.org.eclipse.aether=error") // Debian's files have no checksums, and each would print a stack
			t.Setenv("MAVEN_ARGS", "")
			t.Setenv("MAVEN_SKIP_RC", "1")
			p := sampleProject{T: t, dir: dir}
			p.write("../.m2/settings.xml", "<settings><mirrors><mirror><id>debian</id><mirrorOf>*</mirrorOf><url>file://"+repository+"</url></mirror></mirrors></settings>")
			p.write(".mvn/maven.config", "--batch-mode\n--no-transfer-progress\n--lax-checksums\n")
			pom := textOf(os.DirFS(dir), "pom.xml")
			plugins, _ := filepath.Glob(filepath.Join(repository, "org/apache/maven/plugins/*/*"))
			slices.SortFunc(plugins, func(a, b string) int { return semver.Compare("v"+filepath.Base(b), "v"+filepath.Base(a)) })
			for _, plugin := range plugins {
				pom = strings.ReplaceAll(pom, "@"+filepath.Base(filepath.Dir(plugin))+"@", filepath.Base(plugin))
			}
			p.write("pom.xml", pom)
		},
	}
}

func currentMaven() string { return filepath.Join(os.Getenv("KELIX_REAL"), "maven/bin/mvn") }

func TestRealMaven(t *testing.T) { testRealRunner(t, mavenSample(t, "/usr/bin/mvn", "mvn test")) }

// The real mvnw downloads Maven and then ends as this one does, by starting it from a folder that is not on PATH.
func mvnwSample(t *testing.T) sample {
	t.Helper()
	s := mavenSample(t, currentMaven(), "./mvnw -q verify")
	prepare := s.prepare
	s.programs, s.prepare = []string{"java"}, func(t *testing.T, dir string) {
		prepare(t, dir)
		if err := os.WriteFile(filepath.Join(dir, "mvnw"), []byte("#!/bin/sh\nexec '"+currentMaven()+"' \"$@\"\n"), 0o777); err != nil {
			t.Fatal(err)
		}
	}
	return s
}

func TestRealMavenBehindMvnw(t *testing.T) {
	s := mvnwSample(t)
	if !isFullMatrix(t) { // the other steps mostly read reports as TestRealMaven does
		s.steps = []string{"behind make", "only one test"}
	}
	testRunner(t, s)
}

func TestRealMavenCallsOfMvnwCountTogether(t *testing.T) {
	const passed, skipped = testresult.Passed, testresult.Skipped
	const mvnw = "./mvnw -q -pl cart test -DfailIfNoTests=false "
	p := mvnwSample(t).open(t)
	if !isFullMatrix(t) {
		p.steps = []string{"one replaces the report of another"}
	}
	for _, c := range []struct {
		name, command string
		want          map[string]testresult.Outcome
		ranNone       bool
	}{
		{"one replaces the report of another", `for name in adds skips; do ` + mvnw + `"-Dtest=CartTest#$name"; done`, map[string]testresult.Outcome{"adds": passed, "skips": skipped}, false},
		{"none runs a test", mvnw + "-Dtest=Absent; " + mvnw + "-Dtest=CartTest#skips", map[string]testresult.Outcome{"skips": skipped}, true},
		{"no integration test fits", mvnw + "-Dit.test=Absent", map[string]testresult.Outcome{"adds": passed, "skips": skipped}, true},
	} {
		p.step(c.name, func(p sampleProject) {
			exit, _ := p.run(c.command, testresult.Request{})
			if p.expect(exit, true, c.want); exit.Tests.SelectsNone != c.ranNone {
				p.Errorf("got %+v", exit.Tests)
			}
		})
	}
}

func TestRealMavenTrialTakesNothingAndLeavesNothing(t *testing.T) {
	needFullMatrix(t)
	const passed, cartTest, price = testresult.Passed, "cart/src/test/java/shop/CartTest.java", "price/src/main/java/shop/Price.java"
	p := mavenSample(t, currentMaven(), "mvn test").open(t)
	p.run("mvn test", testresult.Request{})
	written := changeTime(filepath.Join(p.dir, price))
	use := func(version string) { // as if within one tick of the clock
		pom := textOf(os.DirFS(p.dir), "pom.xml")
		p.use(version)
		p.write("pom.xml", pom)
		os.Remove(filepath.Join(p.dir, cartTest))
		for _, file := range []string{price, "price/src/test/java/shop/PriceTest.java"} {
			_ = os.Chtimes(filepath.Join(p.dir, file), written, written)
		}
	}
	use("wrong")
	exit, _ := p.run("mvn install", testresult.Request{Trial: true})
	p.expect(exit, true, map[string]testresult.Outcome{"compares": testresult.Failed, "crashes": testresult.Crashed, "rows": passed})
	if _, err := os.Stat(filepath.Join(os.Getenv("HOME"), ".m2/repository/shop")); err == nil {
		t.Error("the trial was installed")
	}
	use("")
	const none = "mvn test -Dtest=Absent -DfailIfNoTests=false -Dsurefire.failIfNoSpecifiedTests=false"
	exit, _ = p.run("cd price && mvn test -DforkCount=1 && "+none, testresult.Request{})
	p.expect(exit, true, map[string]testresult.Outcome{"compares": passed, "crashes": passed, "rows": passed})
	if got := testOf(exit, "rows"); got.Name != "price: shop.PriceTest.rows(int)[1]" || !exit.Tests.Selects || exit.Tests.SelectsNone {
		t.Errorf("after a call that ran tests, got %+v", exit.Tests)
	}
	if exit, _ = p.run("cd price && "+none, testresult.Request{}); !exit.OK() || len(exit.Tests.Tests) > 0 || !exit.Tests.SelectsNone {
		t.Errorf("beside the reports of an earlier command, this one %s, with %+v", exit, exit.Tests)
	}
}

func TestRealMavenClassesThatEndAsAWhole(t *testing.T) {
	needFullMatrix(t)
	p := mavenSample(t, currentMaven(), "mvn test").open(t)
	p.write("cart/src/test/java/shop/RowsTest.java", `package shop; import org.junit.*; import org.junit.runners.*;
		@org.junit.runner.RunWith(Parameterized.class) public class RowsTest {
			@Parameterized.Parameters(name = "{index}: {0}") public static Object[] data() { return new Object[] {new Object()}; }
			@Parameterized.Parameter public Object row;
			@Test public void rows() {}
		}`)
	p.write("cart/src/test/java/shop/SetUpTest.java", `package shop; import org.junit.*;
		public class SetUpTest { @BeforeClass public static void setUp() throws Exception { Class.forName("shop.Absent"); } @Test public void a() {} }`)
	p.write("price/src/test/java/shop/ExitTest.java", `package shop; class ExitTest { @org.junit.jupiter.api.Test void a() { System.exit(1); } }`)
	var wanted []testresult.Test
	for _, name := range []string{"cart: shop.RowsTest.rows[0: java.lang.Object]", "cart: shop.SetUpTest.a", "price: shop.ExitTest.a"} {
		wanted = append(wanted, testresult.Test{Runner: "Maven", Name: name, Title: "a", Selector: "surefire shop." + strings.Split(name, ".")[1]})
	}
	exit, _ := p.run("mvn test -DforkCount=1", testresult.Request{Trial: true, Only: wanted})
	for i, outcome := range []testresult.Outcome{testresult.Passed, testresult.Missing, testresult.Crashed} {
		if !slices.ContainsFunc(exit.Tests.Tests, func(test testresult.Test) bool { return test.Name == wanted[i].Name && test.Outcome == outcome }) {
			t.Errorf("%s is not %s in %q", wanted[i].Name, outcome, resultLines(exit))
		}
	}
}
