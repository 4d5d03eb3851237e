package testrunner

import (
	"io/fs"
	"maps"
	"os"
	"slices"

	"kelix/internal/testresult"
	"kelix/loop/shell"
	"kelix/markdown/lazy"
)

// goTest is reached by a wrapper for go, which adds -json and prints the events as plain text.
type goTest struct{}

const (
	goLogs = "go-*.log"
	// goRestarts limits how often a trial starts again for the tests that a panic kept from running.
	goRestarts = 8
)

func init() {
	register(goTest{})
	wrappers["go"] = wrapGo
}

func (goTest) name() string { return "go test" }

func (goTest) isUsedBy(_ fs.FS, calls []shell.Call) bool {
	return anyCall(calls, "go", "test") || anyCall(calls, "gotestsum")
}

var (
	// goRunFlag's group is a pattern that fits no test on purpose.
	goRunFlag = lazy.Regexp(`(?:^|[\s"'=(,])-(?:-?test\.)?run(?:[=\s"']+(\^\$\$?(?:[\s"']|$))?|$)`)
	// Vitest and Node have a --run too.
	goLongRunFlag = lazy.Regexp(`(?i)\bgo(?:flags|test\w*)?\b[^\n;&|]*--run\b`)
)

func (goTest) maySelect(behind *commandSources) bool {
	text := behind.text + "\nGOFLAGS=" + goFlags()
	return goLongRunFlag().MatchString(text) ||
		slices.ContainsFunc(goRunFlag().FindAllStringSubmatch(text, -1), func(match []string) bool { return match[1] == "" })
}

func (goTest) attach(s *session) { s.wrap("go") }

func (goTest) read(s *session) testresult.Report {
	return readLogs(s, goLogs, func(header goCall) logReader { return newGoResults(header) })
}

// goCall describes one call of go test.
type goCall struct {
	Packages       map[string]goPackage // by import path
	Root           string
	Selects        bool
	SelectsSubtest bool
	IsNarrowed     bool // by a trial
}

func wrapGo(c call) int {
	args, isTest := parseGoArgs(c.args, goFlags())
	if !isTest {
		return c.passOn()
	}
	if !args.runsPlainTests() || c.Request.SelectionOnly && !args.selects() {
		return c.runUnobserved(args.runsAllTests())
	}
	header := goCall{Root: c.Root, Selects: args.selects(), SelectsSubtest: args.selectsSubtest(), IsNarrowed: len(c.Request.Only)+len(c.Request.OnlyFiles) > 0}
	if !c.Request.SelectionOnly {
		var err error
		if header.Packages, err = listGoPackages(c, args); err != nil || len(header.Packages) == 0 {
			return c.runUnobserved(args.runsAllTests()) // go test will say what is wrong
		}
	}
	if !c.Request.Trial {
		status, _ := runGoTest(c, header, args)
		return status
	}
	args = args.with("count", "1").with("vet", "off").with("failfast", "false")
	wanted := wantedGoTests(header.Packages, c.Request)
	status := 0
	for round := 0; round <= goRestarts && len(wanted) > 0; round++ {
		narrowed := args
		if header.IsNarrowed {
			narrowed = args.narrowedTo(header.Packages, wanted)
		}
		last, results := runGoTest(c, header, narrowed)
		status, wanted = max(status, last), results.cutShort(wanted)
		header.IsNarrowed = true
	}
	return status
}

func runGoTest(c call, header goCall, args goArgs) (status int, results *goResults) {
	results = newGoResults(header)
	log, err := createLog(c, goLogs, header)
	if err != nil {
		return c.stepAside(), results
	}
	defer log.Close()
	printer := newGoPrinter(os.Stdout, os.Stderr, args)
	if !args.isOn("json") {
		args = args.without("v").with("json", "true") // with -v, a test's own text could pass for a result
	}
	lines := &lineWriter{take: func(line string) {
		_, _ = log.WriteString(line) // a full disk must not fail the check
		printer.take(line)
		if c.Request.Trial {
			results.take(line)
		}
	}}
	cmd := c.command(args.all()...)
	cmd.Stdout = lines
	status = c.runChild(cmd)
	lines.flush()
	printer.finish()
	return status, results
}

// goFunctions gives names of test functions, by their package's import path.
type goFunctions map[string][]string

func wantedGoTests(packages map[string]goPackage, request testresult.Request) goFunctions {
	wanted := goFunctions{}
	for importPath, p := range packages {
		if len(request.Only)+len(request.OnlyFiles) == 0 {
			wanted[importPath] = slices.Sorted(maps.Keys(p.Functions))
		} else if functions, isWanted := p.functionsFor(request); isWanted {
			wanted[importPath] = functions
		}
	}
	return wanted
}
