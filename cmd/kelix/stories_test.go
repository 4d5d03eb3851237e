package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"kelix/loop/overview"
	"kelix/planning"
)

// TestStories runs each story in a repository with one commit: the story's
// files, and a default config, check and one-task backlog where it has none.
func TestStories(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Dir: "testdata/stories",
		Setup: func(env *testscript.Env) error {
			tb := env.T().(testing.TB)
			env.Values[storyTest{}], env.Values[storyForgeKey{}] = tb, &storyForge{}
			out, vars := sandbox(tb)
			env.Vars = append(append(env.Vars, vars...), "REPO="+env.WorkDir)
			writeDefaultFiles(tb, env.WorkDir, out)
			start := exec.Command("sh", "-c", initScript)
			start.Dir, start.Env = env.WorkDir, env.Vars
			return start.Run()
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "sh": shell, "agent": setAgent, "role": setRole, "calls": calls, "states": states, "await": await, "gone": gone,
			"utf16": inUTF16, "clones": clones, "claims": claims, "shellproject": shellProject, "usego": useGo, "forge": forgeCommand,
		},
	})
}

// storyTest is the key under which a story's commands find its testing.TB.
type storyTest struct{}

// exits CODE COMMAND... runs a command that must exit with the code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exited %d, want %s", code, args[0])
	}
}

// sh SCRIPT does what the owner would type.
func shell(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(ts.Exec("sh", "-ec", args[0]))
}

// agent SCRIPT sets what the agent does. It may call work, to do its task.
func setAgent(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.WriteFile(ts.Getenv("OUT")+"/agent", []byte(args[0]+"\n"), 0o666))
}

// role NAME SCRIPT sets what the agent does in another role; by default, nothing.
func setRole(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.WriteFile(ts.Getenv("OUT")+"/"+args[0], []byte(args[1]+"\n"), 0o666))
}

// calls ID... names the tasks, or other roles, that agents were started for since it last did.
func calls(ts *testscript.TestScript, _ bool, args []string) {
	log := ts.Getenv("OUT") + "/calls"
	if got := strings.Fields(ts.ReadFile(log)); !slices.Equal(got, args) {
		ts.Fatalf("agents ran for %v, want %v", got, args)
	}
	ts.Check(os.Truncate(log, 0))
}

// states [--flag=value]... ID=STATE... checks tasks, phases and requirements in
// status --json. ID.attempts=N checks a task's failed attempts, and ID.grade,
// ID.tests, ID.changed and ID.mutants (as caught/tried) check evidence.
func states(ts *testscript.TestScript, _ bool, args []string) {
	isFlag := func(arg string) bool { return strings.HasPrefix(arg, "--") }
	flags := slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return !isFlag(arg) })
	ts.Check(ts.Exec("kelix", append([]string{"status", "--json"}, flags...)...))
	var status overview.Status
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &status))
	got := map[string]string{"running": fmt.Sprint(status.Running), "tasks": fmt.Sprint(len(status.Tasks))}
	addEvidence := func(id string, proof *planning.Proof) {
		if proof != nil {
			got[id+".grade"], got[id+".mutants"] = string(proof.Grade), fmt.Sprint(proof.Mutants.Caught, "/", proof.Mutants.Tried)
			got[id+".tests"], got[id+".changed"] = strings.Join(proof.Tests, ","), strings.Join(proof.ChangedTests, ",")
		}
	}
	for _, task := range status.Tasks {
		addEvidence(task.ID, task.Proof)
		got[task.ID], got[task.ID+".attempts"] = string(task.State), fmt.Sprint(task.Attempts)
		ts.Setenv("COMMIT_"+task.ID, task.Commit)
	}
	for _, phase := range status.Phases {
		got[phase.ID] = string(phase.State)
		for _, requirement := range phase.Reqs {
			got[requirement.ID] = string(requirement.State)
			addEvidence(requirement.ID, &requirement.Proof)
		}
	}
	for _, arg := range slices.DeleteFunc(args, isFlag) {
		if id, want, _ := strings.Cut(arg, "="); got[id] != want {
			ts.Fatalf("%s is %q, want %q", id, got[id], want)
		}
	}
}

// await FILE waits until the file has something in it.
func await(ts *testscript.TestScript, _ bool, args []string) {
	if !eventually(func() bool {
		info, err := os.Stat(ts.MkAbs(args[0]))
		return err == nil && info.Size() > 0
	}) {
		ts.Fatalf("%s never came", args[0])
	}
}

// gone FILE checks that the processes whose IDs are in the file have ended.
func gone(ts *testscript.TestScript, neg bool, args []string) {
	pids := strings.Fields(ts.ReadFile(args[0]))
	if len(pids) == 0 || slices.ContainsFunc(pids, func(pid string) bool { return alive(pid) != neg }) {
		ts.Fatalf("of the processes %v, not all are as expected", pids)
	}
}
