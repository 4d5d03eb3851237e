package testrunner

import (
	"fmt"
	"io"
	"strings"
)

// goPrinter prints the events of go test -json as go test would have with the command's own flags.
type goPrinter struct {
	stdout, stderr    io.Writer
	isJSON, isVerbose bool
	// listsPackages is false for go test with no packages, which shows what a passing package prints.
	listsPackages bool
	hasFailed     bool
	packages      map[string]*goPackageText
	waiting       []*goPackageText // in the order in which go prints them
}

type goPackageText struct {
	text     strings.Builder
	lastLine string
	running  map[string]*goTestText
	lastTest string
	// openLog is the test whose message is so long that it goes on in the next event.
	openLog  *goTestText
	hasEnded bool
}

// goTestText is what go prints below the line with a test's result.
type goTestText struct{ strings.Builder }

const goIndent = "    "

func newGoPrinter(stdout, stderr io.Writer, args goArgs) *goPrinter {
	return &goPrinter{
		stdout: stdout, stderr: stderr, isJSON: args.isOn("json"), isVerbose: args.isOn("v"),
		listsPackages: len(args.packages) > 0, packages: map[string]*goPackageText{},
	}
}

func (p *goPrinter) take(line string) {
	event, ok := parseGoEvent(line)
	switch {
	case p.isJSON || !ok:
		fmt.Fprint(p.stdout, line)
		return
	case event.Package == "":
		fmt.Fprint(p.stderr, event.Output)
		return
	}
	text := p.packages[event.Package]
	if text == nil {
		text = &goPackageText{running: map[string]*goTestText{}}
		p.packages[event.Package], p.waiting = text, append(p.waiting, text)
	}
	switch {
	case event.Action == "run":
		text.running[event.Test] = &goTestText{}
	case event.Action == "output":
		text.takeOutput(event, p.isVerbose)
	case event.Test == "" && event.isEnd():
		if event.Action == "fail" {
			p.hasFailed = true
		} else if p.listsPackages && !p.isVerbose {
			text.text.Reset()
			text.text.WriteString(text.lastLine)
		}
		text.hasEnded = true
		delete(p.packages, event.Package)
	}
	for len(p.waiting) > 0 && p.waiting[0].hasEnded {
		p.print(p.waiting[0])
		p.waiting = p.waiting[1:]
	}
	if len(p.waiting) > 0 && (p.isVerbose || !p.listsPackages) {
		p.print(p.waiting[0])
	}
}

func (p *goPrinter) print(text *goPackageText) {
	if text.text.Len() > 0 {
		fmt.Fprint(p.stdout, text.text.String())
		text.text.Reset()
	}
}

func (p *goPrinter) finish() {
	for _, text := range p.waiting {
		p.print(text)
	}
	if p.hasFailed && p.listsPackages {
		fmt.Fprintln(p.stdout, "FAIL")
	}
}

func (t *goPackageText) takeOutput(event goEvent, isVerbose bool) {
	test, status := t.running[event.Test], event.status()
	isLog := status == "" && test != nil && (strings.HasPrefix(event.Output, goIndent) || t.openLog == test)
	if t.openLog = nil; isLog && !strings.HasSuffix(event.Output, "\n") {
		t.openLog = test
	}
	switch {
	case test != nil && (status == "PASS" || status == "FAIL" || status == "SKIP"):
		delete(t.running, event.Test)
		if isVerbose || status == "FAIL" {
			t.addResult(event.Test, event.Output+test.String())
		}
	case isVerbose:
		if isLog && t.lastTest != event.Test {
			t.text.WriteString("=== NAME  " + event.Test + "\n")
		}
		t.text.WriteString(event.Output)
		if isLog || status != "" {
			t.lastTest = event.Test
		}
	case isLog:
		test.WriteString(event.Output)
	case status == "":
		t.text.WriteString(event.Output)
	}
	if strings.HasSuffix(t.lastLine, "\n") {
		t.lastLine = ""
	}
	t.lastLine += event.Output
}

// addResult puts a subtest's result below its parent's, which with -json comes later.
func (t *goPackageText) addResult(name, result string) {
	parent := goParent(t.running, name)
	if parent == nil {
		t.text.WriteString(result)
		t.lastTest = name
		return
	}
	for line := range strings.Lines(result) {
		parent.WriteString(goIndent + line)
	}
}
