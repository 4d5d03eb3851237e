package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"kelix/planning"
)

// newGoScratch has go on its PATH, with this build's cache.
func newGoScratch(t *testing.T) scratch {
	s := newScratch(t, "go")
	cache, err := exec.Command("go", "env", "GOCACHE").Output()
	must(t, err)
	s.env = append(s.env, "GOCACHE="+strings.TrimSpace(string(cache)), "CGO_ENABLED=0", "GOFLAGS="+os.Getenv("GOFLAGS"))
	return s
}

func TestDoctorNamesTheRunnerThatStarted(t *testing.T) {
	t.Parallel()
	s := newGoScratch(t)
	s.write("go.mod", "module shop\n")
	s.write("shop_test.go", "package shop\n\nimport \"testing\"\n\nfunc TestOpen(*testing.T) {}\n")
	s.write("check.sh", "$(echo go) test ./...\n") // which no reading would recognise
	s.write(".kelix/kelix.toml", defaultConfig+"[proof]\nlevel = 'report'\n")
	s.start("")
	requireText(t, s.run(0, "kelix", "doctor"), "report; recognised go test (tests on the tip: 1)")
}

func TestDemo(t *testing.T) {
	t.Parallel()
	s := newGoScratch(t)
	var err error
	s.dir, err = filepath.Abs("../../examples")
	must(t, err)
	requireText(t, s.run(0, "sh", "demo.sh"), "T2: refused: the agent said it was done, but the change is not proved", "T2: attempt 2 of 3",
		"REQ-2  proved by shop.TestTotal", "Phase P1 (Cart) is closed", "Phase P2 (Checkout) is closed")
}

func TestFromAGoalToAClosedMilestone(t *testing.T) {
	t.Parallel()
	s := newScratch(t)
	var err error
	s.dir, err = filepath.Abs("../../examples")
	must(t, err)
	requireText(t, s.run(0, "sh", "demo.sh", "greeter"), "REQ-2 has no task", "Landed 2 tasks", "Milestone v1 is complete", "(tag: v1)")
}

// The plan of serversorcerer/kelix, the Python tool whose formats these are.
func TestPythonKelixProject(t *testing.T) {
	t.Parallel()
	const data = "../../../shared/data/kelix"
	if _, err := os.Stat(data); err != nil {
		t.Skip("the plan of serversorcerer/kelix is not at " + data)
	}
	s := newScratch(t)
	must(t, os.CopyFS(s.dir, os.DirFS(data)))
	s.start("work")

	status, requirements := s.status(), 0
	for _, phase := range status.Phases {
		requirements += len(phase.Reqs)
	}
	if len(status.Tasks) != 128 || len(status.Phases) != 21 || requirements != 74 {
		t.Errorf("read %d tasks, %d phases and %d requirements", len(status.Tasks), len(status.Phases), requirements)
	}
	s.run(0, "kelix", "lint")
	s.requireClean()

	s.write(".kelix/kelix.toml", defaultConfig+"[git]\nisolation = 'worktree'\n")
	s.run(0, "kelix", "add", "one more")
	requireText(t, s.run(3, "kelix", "loop"), "Landed 1 task on kelix/work", "ticked without a receipt")
	if added := s.status().Tasks[128]; added.State != planning.Verified {
		t.Errorf("the added task is %s", added.State)
	}
	s.run(0, "kelix", "verify", "--all")
	requireText(t, s.run(0, "kelix", "loop"), "Closed 21 phases")
}
