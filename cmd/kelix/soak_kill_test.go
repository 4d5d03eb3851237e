package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// soakCounts counts kills by how they were made, and by the stage that they hit.
type soakCounts struct {
	kills        int
	raced        int // tasks that landed while the owner was at work
	ways, stages map[string]int
	owner        map[string]int // what the owner did meanwhile
	proof        map[string]int // what came of the rounds with proof
}

// runWithKills starts and kills runs while the owner is at work, and then lets one land what it can.
func (r *soakRound) runWithKills(total *soakCounts) {
	defer r.owner.start(total.owner)()
	for most, ended := total.kills+8, 0; total.kills < most && ended < 3; {
		if !r.runOnce(total) {
			ended++
		}
	}
	cmd := r.command(r.loop...)
	cmd.Stdout, cmd.Stderr = &r.log, &r.log
	_ = cmd.Run() // its state says how it ended
	r.requireOrdinaryEnd(cmd)
	total.raced += strings.Count(r.run(0, "git", "log", "--format=%B", r.branch), "Kelix-Task: ")
}

func (r *soakRound) requireOrdinaryEnd(cmd *exec.Cmd) {
	if !slices.Contains([]silentExit{0, exitNeedsOwner, exitLater}, silentExit(cmd.ProcessState.ExitCode())) {
		r.tb.Fatalf("a run ended with %s", cmd.ProcessState)
	}
}

type killMethod struct {
	name   string
	signal syscall.Signal
	group  bool
}

var killMethods = []killMethod{
	{"KILL", syscall.SIGKILL, false}, {"KILL", syscall.SIGKILL, false}, {"KILL of the group", syscall.SIGKILL, true},
	{"KILL of the group", syscall.SIGKILL, true}, {"TERM", syscall.SIGTERM, false}, {"INT of the group", syscall.SIGINT, true},
}

// runOnce starts a run, and kills it unless it ends first. The moment is
// counted in events, so that a slow machine reaches the same stages.
func (r *soakRound) runOnce(total *soakCounts) (wasKilled bool) {
	way, events, delay := killMethods[r.random.IntN(len(killMethods))], r.random.IntN(30), time.Duration(r.random.IntN(20_000))*time.Microsecond
	os.Remove(r.livePath())
	fmt.Fprintf(&r.log, "== a run, to end by %s after %d events and %s\n", way.name, events, delay)
	cmd := r.command(r.loop...)
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = &r.log, &r.log, &syscall.SysProcAttr{Setpgid: true}
	must(r.tb, cmd.Start())
	ended := make(chan struct{})
	go func() {
		_ = cmd.Wait() // its state is read below
		close(ended)
	}()
	hit := r.kill(cmd, way, events, delay, ended)
	<-ended
	code := cmd.ProcessState.ExitCode()
	fmt.Fprintf(&r.log, "== %s, at %s\n", cmd.ProcessState, hit)
	switch status, _ := cmd.ProcessState.Sys().(syscall.WaitStatus); {
	case hit == stuck:
		r.tb.Fatal("a run made no progress")
	case status.Signaled() && status.Signal() == way.signal || code == 128+int(way.signal):
		total.kills++
		total.ways[way.name]++
		total.stages[hit]++
		return true
	}
	r.requireOrdinaryEnd(cmd)
	return false
}

const stuck = "no progress"

// kill returns the stage that the run was at.
func (r *soakRound) kill(cmd *exec.Cmd, way killMethod, events int, delay time.Duration, ended <-chan struct{}) (stage string) {
	isOver := func() bool {
		select {
		case <-ended:
			return true
		default:
			return false
		}
	}
	inTime := eventually(func() bool {
		seen, stage := r.progress()
		if r.withProof && events%2 == 0 { // these kills are aimed
			return seen >= events/2 && stage == "step_started:proof" || isOver()
		}
		return seen >= events || isOver()
	})
	time.Sleep(delay)
	if _, stage = r.progress(); !inTime {
		stage, way = stuck, killMethod{signal: syscall.SIGQUIT} // for its stacks
	}
	if !way.group {
		_ = cmd.Process.Signal(way.signal) // it may have finished
	} else if !isOver() {
		_ = syscall.Kill(-cmd.Process.Pid, way.signal)
	}
	return stage
}

func (s scratch) livePath() string { return filepath.Join(s.dir, ".git/kelix/live.jsonl") }

// progress returns how many events the run has had, and what the last was.
func (r *soakRound) progress() (events int, stage string) {
	data, _ := os.ReadFile(r.livePath()) // there is none before the first event
	lines := bytes.Split(data, []byte("\n"))
	var last struct {
		Event string
		Data  struct{ Step string }
	}
	if events = len(lines) - 1; events == 0 || json.Unmarshal(lines[events-1], &last) != nil {
		return events, "start"
	}
	return events, strings.TrimSuffix(last.Event+":"+last.Data.Step, ":")
}
