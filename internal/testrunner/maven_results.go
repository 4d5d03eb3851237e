package testrunner

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/joshdk/go-junit"

	"kelix/internal/testresult"
	"kelix/markdown/lazy"
)

// Maven's plugins for unit tests and for integration tests.
const surefire, failsafe = "surefire", "failsafe"

// compilerRecords are written whenever Maven comes to a module's tests.
const compilerRecords = "maven-status/*/testCompile/*/inputFiles.lst"

func reportsOf(plugin string) string { return plugin + "-reports/TEST-*.xml" }

// mavenRun is one call of mvn, or all that a command may do with mvnw.
type mavenRun struct {
	Modules     mavenProject
	Args        mavenSelection
	IsKnownCall bool
	Earlier     earlierFiles
	Report      *testresult.Report // once it has ended

	// seen has each plugin's results from while the command ran, which a later call of mvnw may have replaced.
	seen map[string][]testresult.Test
	// hasRunUnitAlone is set if a call of mvnw ran unit tests, and selected no integration tests.
	hasRunUnitAlone bool
}

func (r *mavenRun) start() {
	var files []string
	for _, module := range r.Modules {
		files = slices.Concat(files, module.built(reportsOf(surefire)), module.built(reportsOf(failsafe)), module.built(compilerRecords))
	}
	r.Earlier = noteEarlierFiles(files)
}

func (r *mavenRun) finish(s *session) {
	unit, integration := r.tests(s, surefire, r.Earlier.written), r.tests(s, failsafe, r.Earlier.written)
	r.Report = &testresult.Report{}
	// If the command ends by removing the build, it is chance how many reports were seen before.
	if !r.IsKnownCall && len(unit)+len(integration) == 0 && !slices.ContainsFunc(r.Modules, func(m mavenModule) bool { return len(r.Earlier.written(m.built(compilerRecords))) > 0 }) {
		return
	}
	unit, integration = append(unit, r.seen[surefire]...), append(integration, r.seen[failsafe]...)
	all := slices.Concat(unit, integration)
	// Maven fails by itself when no test fits, unless it is told not to.
	allowsNone := r.Args.AllowsNone || slices.ContainsFunc(r.Modules, func(m mavenModule) bool { return m.AllowsNone })
	ranNone := func(tests []testresult.Test) bool {
		return (len(tests) > 0 || allowsNone) && !r.Modules.hidesReports() &&
			!slices.ContainsFunc(tests, func(test testresult.Test) bool { return test.Outcome != testresult.Skipped })
	}
	r.Report.Runners, r.Report.Selects = []string{mavenName}, r.Args.selects()
	// A -Dtest that fits nothing is the usual way to run integration tests alone.
	r.Report.SelectsNone = namesTests(r.Args.Unit) && ranNone(all) || namesTests(r.Args.Integration) && ranNone(integration) && !namesTests(r.Args.Unit) && !r.hasRunUnitAlone
	r.Report.HasRun = !r.Report.SelectsNone && slices.ContainsFunc(all, func(test testresult.Test) bool { return test.Outcome != testresult.Skipped })
	if !s.Request.SelectionOnly {
		r.Report.Tests = all
	}
}

// tests reads those of one plugin's reports that are new. They repeat the call's properties, by which it learns the selection of mvnw.
func (r *mavenRun) tests(s *session, plugin string, newOnes func(files []string) []string) (tests []testresult.Test) {
	selection, property := &r.Args.Unit, "test"
	if plugin == failsafe {
		selection, property = &r.Args.Integration, "it.test"
	}
	for _, module := range r.Modules {
		sources := map[string]string{}
		sourceOf := func(class string) string {
			if _, ok := sources[class]; !ok {
				sources[class] = module.sourceOf(class)
			}
			return sources[class]
		}
		for _, report := range newOnes(module.built(reportsOf(plugin))) {
			// The class that Surefire ran may be a suite of others.
			started, _, _ := strings.Cut(strings.TrimSuffix(strings.TrimPrefix(filepath.Base(report), "TEST-"), ".xml"), "$")
			for _, c := range parseJUnit(xmlText(report)) {
				if !r.IsKnownCall && !s.Request.Trial {
					*selection = cmp.Or(*selection, c.properties[property])
					r.hasRunUnitAlone = r.hasRunUnitAlone || plugin == surefire && c.Status != junit.StatusSkipped && !namesTests(c.properties["it.test"])
				}
				test := mavenTest(s, module, cmp.Or(c.Classname, started), c.Name)
				if file := cmp.Or(sourceOf(c.Classname), sourceOf(started)); file != "" {
					test.File = s.fromRoot(file)
				}
				if sourceOf(started) != "" {
					test.Selector = plugin + " " + started
				}
				test.Outcome, test.Output = mavenOutcome(c)
				tests = append(tests, test)
			}
		}
	}
	return tests
}

// identityHash is in the name of a case whose parameter has no toString, and differs from run to run.
var identityHash = lazy.Regexp(`@[\da-f]{5,8}\b`)

// mavenTest names a test, or with no method a class that failed or was skipped as a whole.
func mavenTest(s *session, module mavenModule, class, method string) testresult.Test {
	test := testresult.Test{Runner: mavenName, Name: class}
	if method != "" && method != class {
		// Some versions of Surefire put the types of parameters in braces.
		method = identityHash().ReplaceAllString(strings.NewReplacer("{", "(", "}", ")", s.Root+"/", "").Replace(method), "")
		test.Name += "." + method
		test.Title, test.Case = splitCase(method)
		test.Title, _, _ = strings.Cut(test.Title, "(")
	}
	if folder := s.fromRoot(module.Dir); folder != "." {
		test.Name = folder + ": " + test.Name
	}
	return test
}

var (
	javaMissing = lazy.Regexp(`\bjava\.lang\.(?:NoSuch(?:Method|Field)(?:Error|Exception)|NoClassDefFoundError|ClassNotFoundException|AbstractMethodError)\b|` +
		`\bgroovy\.lang\.Missing(?:Method|Property)Exception|Unresolved compilation problem`)
	javaTimeout = lazy.Regexp(`^\S+: .*execution (?:timed out after|exceeded timeout of) \d`)
)

// mavenOutcome trusts Surefire, which calls an AssertionError a failure and any other exception an error.
func mavenOutcome(c junitCase) (testresult.Outcome, string) {
	_, text := c.failure()
	switch {
	case c.Status == junit.StatusPassed:
		return testresult.Passed, ""
	case c.Status == junit.StatusSkipped:
		return testresult.Skipped, ""
	case javaMissing().MatchString(text):
		return testresult.Missing, text
	case c.Status == junit.StatusFailed && !javaTimeout().MatchString(text):
		return testresult.Failed, text
	}
	return testresult.Crashed, text
}

// testsOfWholeClasses gives each wanted test that has no result of its own that of its class.
func testsOfWholeClasses(request testresult.Request, reported []testresult.Test) (tests []testresult.Test) {
	for _, wanted := range request.Only {
		class := slices.IndexFunc(reported, func(test testresult.Test) bool { return test.Title == "" && startsWithWord(wanted.Name, test.Name) })
		if wanted.Runner == mavenName && class >= 0 && !slices.ContainsFunc(reported, func(test testresult.Test) bool { return test.Name == wanted.Name }) {
			wanted.Outcome, wanted.Output = reported[class].Outcome, reported[class].Output
			tests = append(tests, wanted)
		}
	}
	return tests
}

var (
	mavenCompileError = lazy.Regexp(`(?m)^\[ERROR\] Failed to execute goal \S+:[\w-]*[cC]ompile\w* .*?on project ([^\s:]+): (.*(?:\n\[ERROR\] +[^F\s].*)*)`)
	mavenStartedClass = lazy.Regexp(`(?m)^(?:\[INFO\] )?Running ([\w.$]+)$|Crashed tests:\n(?:\[ERROR\] )?([\w.$]+)$`)
)

// mavenLogReport finds what only the log tells: modules that did not compile, and classes that were started and never ended.
func mavenLogReport(s *session, runs []*mavenRun, reported []testresult.Test) (report testresult.Report) {
	log := s.Printed.String()
	for _, match := range mavenCompileError().FindAllStringSubmatch(log, -1) {
		if !s.Exit.OK() { // or a test has printed it
			var output excerpt
			output.add(match[2])
			report.Add(testresult.Report{Runners: []string{mavenName}, Unloaded: []testresult.Unloaded{{Name: match[1], Output: output.String()}}})
		}
	}
	if s.Exit.Expired == 0 && s.Exit.Signal == "" && !strings.Contains(log, "Crashed tests:") {
		return report
	}
	for _, match := range mavenStartedClass().FindAllStringSubmatch(log, -1) {
		class := match[1] + match[2]
		for _, run := range runs {
			for _, module := range run.Modules {
				test, file := mavenTest(s, module, class, ""), module.sourceOf(class)
				if file != "" && !slices.ContainsFunc(reported, func(other testresult.Test) bool { return startsWithWord(other.Name, test.Name) }) {
					test.File, test.Outcome, test.Output = s.fromRoot(file), testresult.Crashed, "Its process ended before the tests of "+class+" did."
					report.Add(testresult.Report{Runners: []string{mavenName}, Tests: []testresult.Test{test}})
				}
			}
		}
	}
	return report
}
