package testrunner

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"kelix/internal/testresult"
	"kelix/markdown/lazy"
)

// goEvent is a line of go test -json, as go doc test2json describes it.
type goEvent struct {
	Action, Package, Test, Output string
	ImportPath, FailedBuild       string
}

var (
	goFailedBuild = lazy.Regexp(`^FAIL\t(\S+) \[(?:build|setup) failed\]`)
	goStatusLine  = lazy.Regexp(`^ *(?:=== (RUN|PAUSE|CONT|NAME|ATTR|ARTIFACTS)|--- (PASS|FAIL|SKIP):) +(\S*)`)
	// goCrash is the text of a failure that the testing package or testify found, and no assertion.
	goCrash = lazy.Regexp(`(?m)^ +\S+\.go:\d+: (?:race detected during execution of test|test panicked: )`)
)

func parseGoEvent(line string) (event goEvent, ok bool) {
	return event, json.Unmarshal([]byte(line), &event) == nil && event.Action != ""
}

// status returns the word of a line such as "=== RUN" or "--- FAIL" that is about the event's test, or "".
func (e goEvent) status() string {
	if match := goStatusLine().FindStringSubmatch(e.Output); match != nil && match[3] == e.Test {
		return match[1] + match[2]
	}
	return ""
}

func (e goEvent) isEnd() bool { return e.Action == "pass" || e.Action == "fail" || e.Action == "skip" }

// goParent returns the test among some that started a subtest, whose own name may hold slashes.
func goParent[Test *goTestRun | *goTestText](tests map[string]Test, name string) Test {
	for i := strings.LastIndex(name, "/"); i >= 0; i = strings.LastIndex(name[:i], "/") {
		if parent, ok := tests[name[:i]]; ok {
			return parent
		}
	}
	return nil
}

// goResults follows the events of one call.
type goResults struct {
	goCall
	runs   map[string]*goPackageRun
	builds map[string]*excerpt // what the compiler or vet said, by package
}

type goPackageRun struct {
	tests   []*goTestRun
	running map[string]*goTestRun
	output  excerpt // that no test printed
	end     goEvent
	// failing has the last failure and those of its parents that followed at once, as they do before a panic.
	failing []*goTestRun
	// panic is what follows them, once it is known to be one.
	panic                *excerpt
	isUnbuilt, matchesNo bool
}

type goTestRun struct {
	name                 string
	parent               *goTestRun
	outcome              testresult.Outcome // "" until it ends
	output               excerpt
	isPaused, hasSubtest bool
}

func newGoResults(header goCall) *goResults {
	return &goResults{goCall: header, runs: map[string]*goPackageRun{}, builds: map[string]*excerpt{}}
}

func (r *goResults) take(line string) {
	event, ok := parseGoEvent(line)
	if !ok {
		match := goFailedBuild().FindStringSubmatch(line) // an older Go has no event for it
		if match == nil {
			return
		}
		event = goEvent{Action: "output", Package: match[1], Output: line}
	}
	switch {
	case event.Action == "build-output":
		r.builds[event.ImportPath] = cmp.Or(r.builds[event.ImportPath], &excerpt{})
		r.builds[event.ImportPath].add(event.Output)
	case event.Package != "":
		if r.runs[event.Package] == nil {
			r.runs[event.Package] = &goPackageRun{running: map[string]*goTestRun{}}
		}
		r.runs[event.Package].take(event)
	}
}

func (p *goPackageRun) take(event goEvent) {
	test := p.running[event.Test]
	switch {
	case event.Action == "output":
		p.takeOutput(event, test)
	case event.Action == "run":
		test = &goTestRun{name: event.Test, parent: goParent(p.running, event.Test)}
		if test.parent != nil {
			test.parent.hasSubtest = true
		}
		p.tests, p.running[test.name], p.failing = append(p.tests, test), test, nil
	case event.Test == "" && event.isEnd():
		p.end = event
	case test == nil:
	case event.isEnd():
		test.outcome = map[string]testresult.Outcome{"pass": testresult.Passed, "fail": testresult.Failed, "skip": testresult.Skipped}[event.Action]
		delete(p.running, test.name)
	case event.Action == "pause" || event.Action == "cont":
		test.isPaused = event.Action == "pause"
	}
}

func (p *goPackageRun) takeOutput(event goEvent, test *goTestRun) {
	switch status := event.status(); {
	case status == "FAIL" && test != nil:
		if len(p.failing) > 0 && p.failing[len(p.failing)-1].parent != test {
			p.failing = nil
		}
		p.failing = append(p.failing, test)
	case status != "":
	case test == nil:
		p.output.add(event.Output)
		p.isUnbuilt = p.isUnbuilt || goFailedBuild().MatchString(event.Output)
		p.matchesNo = p.matchesNo || event.Output == "testing: warning: no tests to run\n"
	case p.panic != nil:
		p.panic.add(event.Output)
	case slices.Contains(p.failing, test) && strings.HasPrefix(event.Output, "panic: ") && !strings.HasPrefix(event.Output, "panic: test timed out"):
		p.panic = &excerpt{}
		p.panic.add(event.Output)
	default:
		test.output.add(event.Output)
	}
}

// panicked returns the tests that a panic ended. A subtest that failed just before its function's own panic is not one.
func (p *goPackageRun) panicked() []*goTestRun {
	switch {
	case p.panic == nil:
		return nil
	case len(p.failing) > 0 && strings.Contains(p.panic.String(), "created by testing.(*T).Run in goroutine 1\n"):
		return p.failing[len(p.failing)-1:]
	}
	return p.failing
}

// settle gives each test its last outcome. It leaves "" where a test only shared a process with one that crashed.
func (p *goPackageRun) settle() {
	for _, test := range p.panicked() {
		test.outcome = testresult.Crashed
		test.output.add(p.panic.String())
	}
	for _, test := range slices.Backward(p.tests) {
		switch {
		case test.outcome == "" && p.end.Action == "pass": // its text hid the line with its result
			test.outcome = testresult.Passed
		case test.outcome == "" && !test.isPaused && p.panic == nil:
			test.outcome = testresult.Crashed
		case test.outcome == testresult.Failed && goCrash().MatchString(test.output.String()):
			test.outcome = testresult.Crashed
		}
		if parent := test.parent; parent != nil && test.outcome.IsFailure() && parent.output.start == "" {
			parent.output = test.output // a parent without a message fails for its subtest's reason
		}
	}
}

func (r *goResults) report() testresult.Report {
	report := testresult.Report{Runners: []string{goTest{}.name()}, Selects: r.Selects, SelectsNone: r.Selects && !r.IsNarrowed && len(r.runs) > 0}
	for _, importPath := range slices.Sorted(maps.Keys(r.runs)) {
		run, p := r.runs[importPath], r.Packages[importPath]
		p.Name = cmp.Or(p.Name, importPath)
		run.settle()
		if run.isUnbuilt || run.end.Action == "fail" && len(run.tests) == 0 {
			report.Unloaded = append(report.Unloaded, testresult.Unloaded{Name: p.Name, Output: cmp.Or(r.builds[run.end.FailedBuild], &run.output).String()})
		}
		if run.hasRunAny(r.SelectsSubtest) {
			report.SelectsNone, report.HasRun = false, true
		}
		for _, t := range run.tests {
			test := p.test(strings.ReplaceAll(t.name, strings.ReplaceAll(r.Root, " ", "_")+"/", ""))
			if test.Outcome = t.outcome; t.outcome.IsFailure() {
				test.Output = t.output.String()
			}
			if t.outcome != "" {
				report.Tests = append(report.Tests, test)
			}
		}
	}
	return report
}

// hasRunAny is false only if the package passed without a test, or with none but parents of skipped ones.
func (p *goPackageRun) hasRunAny(needsSubtest bool) bool {
	return p.end.Action != "pass" && p.end.Action != "skip" ||
		!p.matchesNo && slices.ContainsFunc(p.tests, func(t *goTestRun) bool {
			return !t.hasSubtest && t.outcome != testresult.Skipped && (t.parent != nil || !needsSubtest)
		})
}

// cutShort returns the wanted functions that have no outcome since another one crashed. After a time limit it returns none.
func (r *goResults) cutShort(wanted goFunctions) goFunctions {
	rest := goFunctions{}
	for importPath, run := range r.runs {
		hasDied := run.end.Action == "fail" && (run.panic != nil || len(run.running) > 0)
		run.settle()
		functions := slices.Clone(wanted[importPath])
		for _, test := range run.tests {
			hasDied = hasDied && !strings.Contains(test.output.String(), "panic: test timed out")
			functions = slices.DeleteFunc(functions, func(function string) bool { return function == test.name && test.outcome != "" })
		}
		if hasDied && len(functions) > 0 && len(functions) < len(wanted[importPath]) {
			rest[importPath] = functions
		}
	}
	return rest
}
