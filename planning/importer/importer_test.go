package importer

import (
	"fmt"
	"io/fs"
	"maps"
	"strings"
	"testing"
	"testing/fstest"

	"kelix/planning"
)

// tester is what testing.T and rapid.T share.
type tester interface {
	Helper()
	Fatalf(format string, args ...any)
}

type files map[string]string

func (f files) fs() fs.FS {
	tree := fstest.MapFS{}
	for name, text := range f {
		tree["repo/"+name] = &fstest.MapFile{Data: []byte(text)}
	}
	return tree
}

func (f files) at(name string) Location {
	return Location{Files: f.fs(), Root: "repo", Path: strings.TrimSuffix("repo/"+name, "/."), Typed: name}
}

// project is a plan's folder that imports go into.
type project struct {
	files   files
	archive []planning.Texts
	history []string // IDs that have receipts
}

func (p *project) plan(t tester) *planning.Plan {
	t.Helper()
	backlog, problem := planning.ParseBacklog(p.files[planning.BacklogFile])
	roadmap, other := planning.ParseRoadmap(p.files[planning.RoadmapFile])
	if problem != nil || other != nil {
		t.Fatalf("unreadable plan: %v, %v", problem, other)
	}
	return planning.Assess(backlog, roadmap, &planning.Receipts{}, planning.Options{})
}

func (p *project) target() Target {
	return Target{
		Texts: planning.Texts{Backlog: p.files[planning.BacklogFile], Roadmap: p.files[planning.RoadmapFile]}, Archive: p.archive,
		Taken:  func(id string) bool { return strings.Contains(" "+strings.Join(p.history, " ")+" ", " "+id+" ") },
		Record: func() string { return p.files[planning.ImportedFile] },
		Has:    func(file string) bool { return p.files[file] != "" },
	}
}

// importFrom imports, and requires a plan without errors or commands that a second
// import leaves as it is.
func (p *project) importFrom(t tester, at Location) Result {
	t.Helper()
	found, problem := Read(at)
	if problem != nil {
		t.Fatalf("read: %v", problem)
	}
	result, problem := Merge(found, p.target())
	if problem != nil {
		t.Fatalf("merge: %v", problem)
	}
	if p.files == nil {
		p.files = files{}
	}
	maps.Copy(p.files, result.Files)
	plan := p.plan(t)
	if problems := planning.Errors(plan.Problems); len(problems) > 0 {
		t.Fatalf("%v in\n%v", problems, p.files)
	}
	for _, task := range plan.Tasks {
		if len(task.Verify) > 0 {
			t.Fatalf("%s would run %q", task.ID, task.Verify)
		}
	}
	for _, phase := range plan.Phases {
		if len(phase.Checks()) > 0 {
			t.Fatalf("phase %s would run %q", phase.ID, phase.Checks())
		}
	}
	if again, _ := Merge(found, p.target()); len(again.Files) > 0 {
		t.Fatalf("a second import changed\n%v\nto\n%v", p.files, again.Files)
	}
	return result
}

// outline shows a plan in a line for each phase and task.
func (p *project) outline(t tester) string {
	t.Helper()
	var lines []string
	plan := p.plan(t)
	for _, phase := range plan.Phases {
		text := "phase " + phase.ID + " " + phase.Title
		for _, r := range phase.Requirements {
			text += " +" + r.ID
		}
		lines = append(lines, text)
	}
	for _, task := range plan.Tasks {
		text := fmt.Sprintf("%s %s %s", map[bool]string{true: "x", false: "-"}[task.Ticked], task.ID, task.Title)
		for _, part := range []string{" @" + task.Phase, " <" + strings.Join(task.Deps, ","), " +" + strings.Join(task.Reqs, ",")} {
			if len(part) > 2 {
				text += part
			}
		}
		lines = append(lines, text)
	}
	return "\n" + strings.Join(lines, "\n")
}

func requireWarnings(t *testing.T, result Result, wanted ...string) {
	t.Helper()
	all := strings.Join(result.Skipped, "\n")
	for _, report := range result.Reports {
		all += "\n" + strings.Join(report.Remarks, "\n")
	}
	for _, want := range wanted {
		if !strings.Contains(all, want) {
			t.Errorf("no %q in the remarks:%s", want, all)
		}
	}
}
