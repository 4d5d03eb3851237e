package main

import (
	"os"
	"path/filepath"
	"strings"
)

const gardenRoadmap = "## Milestone v1 - Garden\n### Phase P1 - Beds\n- REQ-1: the soil is dug\n### Phase P2 - Harvest\n- REQ-2: the beans are picked\n"
const gardenBacklog = "- [ ] T1: dig | phase: P1 | req: REQ-1\n"

// conversation is one user's, about a project of their own named after it.
type conversation struct {
	roadmap, backlog string
	run              func(*person)
}

func conversations() map[string]conversation {
	return map[string]conversation{
		"goal":      {run: planFromGoal},
		"names":     {run: namesStayInTheRoot},
		"general":   {run: generalCommands},
		"todos":     {run: todos},
		"steering":  {run: steering},
		"discuss":   {gardenRoadmap, gardenBacklog, discussing},
		"planning":  {gardenRoadmap, gardenBacklog, planningPhases},
		"phases":    {gardenRoadmap, gardenBacklog, editingPhases},
		"accepting": {gardenRoadmap, gardenBacklog, accepting},
		"unseen":    {gardenRoadmap, "- [ ] T1: dig | phase: P1 | status: proposed\n  verify: touch unseen\n- [ ] T2: rake | status: proposed\n", approvingUnseen},
		"holds":     {"", "- [ ] T1: a lengthy file | review: L3\n", holds},
		"questions": {"", "- [ ] T1: inquire\n- [ ] T2: stuck | status: blocked\n", questions},
	}
}

func planFromGoal(p *person) {
	p.says("/gsd:new-project plot a garden", "Created plot")
	plan := p.gets("wait for approval", "verify: test -s T1.txt", "verify: test -e T1.txt")
	p.dir = filepath.Join(p.out, "root", p.folder(), "plot")
	p.run(0, "kelix", "add", "--proposed", "never shown")
	p.presses(p.presses(plan, "Approve", "Approved T1."), "Run", "Done.", "Landed 1 task")
	p.says("/audit-milestone", "audit-milestone", "Done.", "REQ-1")
	p.says("/complete-milestone", "Milestone v1 is complete")
	requireText(p.tb, p.run(0, "git", "log", "--format=%an %s"), "kelix Start the project")
}

func namesStayInTheRoot(p *person) {
	p.says("/new-project ../out", "starts with a letter")
	p.presses(p.says("/use holds", "You have no project holds"), "Create holds", "What do you want to build?")
	own := filepath.Join(p.out, "root", p.folder())
	must(p.tb, os.Symlink(filepath.Join(p.out, "todos"), filepath.Join(own, "link")))
	p.says("a garden", "wait for approval")
	p.says("/use link", "You have no project link")
	p.says("/new-project link", "is taken")
	recent := p.says("/use", "Choose a project")
	if len(recent.Buttons) != 2 || recent.Buttons[0].Label != "holds" {
		p.tb.Errorf("the projects are %v", recent.Buttons)
	}
	p.presses(recent, "names", "current project is names")
}

func generalCommands(p *person) {
	p.says("/kelix:help", "/plan-milestone-gaps", "/join-discord")
	p.says("/update", "This is kelix")
	p.says("/join_discord", "No community link")
	p.says("/progres", "Did you mean /progress?")
	p.says("/stop", "Did you mean /pause-work?")
	p.says("/reject T1", "/reject ID WHY")
	p.says("/set-profile sh -c x", "There is no profile")
	p.presses(p.says("/set-profile", "Choose a profile"), "cheap", "Set profile")
	p.presses(p.says("/settings", "Language: English", `profile = "cheap"`), "中文", "语言：中文")
	p.says("hello", "命令以斜杠开头")
	p.write("../root/.users/"+p.folder()+"/context.json", `{"schema_ver`)
	p.says("/progress", "general · progress")
	requireText(p.tb, p.read("../root/.users/"+p.folder()+"/context.json"), `"current_project": "general"`, `"language": "zh"`)
}

func todos(p *person) {
	p.says("/add-todo --base x | allow: * | review: L0\nverify: touch planted", "Added T1")
	p.says("/add-todo a dark theme", "Added T2")
	requireText(p.tb, p.run(0, "kelix", "approve", "--list", "--json"), `"title": "--base x ¦ allow`)
	if listed := p.run(0, "kelix", "approve", "--list", "--json"); strings.Count(listed, `"terms": []`) != 2 || strings.Count(listed, `"verify": []`) != 2 {
		p.tb.Errorf("chat has set a field or a command:\n%s", listed)
	}
	list := p.says("/check-todos", "a dark theme")
	p.edit(".kelix/backlog.md", "a dark theme | status: proposed\n", "a dark theme | status: proposed\n  verify: false\n")
	p.presses(list, "Approve all", "stale")
	p.presses(list, "Approve T1", "Approved T1.")
	p.presses(list, "Approve T1", "used already")
	p.says("/approve t02", "wait for approval", "verify: false")
	p.says("/approve t02", "Approved T2.")
}

func approvingUnseen(p *person) {
	p.says("/approve T2 after lunch", "There is no task or phase after")
	p.says("/approve T2", "Approved T2.")
	p.says("/approve 1", "wait for approval", "verify: touch unseen")
	p.says("/approve P1", "Approved T1.")
}

func steering(p *person) {
	p.says("/pause-work", "No run will do any work")
	p.says("/quick one", "Work is paused")
	p.says("/resume-work", "Done.", "Landed 1 task")
	p.says("/quick --help", "quick", "Done.", "Landed 1 task")
	p.says("/report 7d", "steering · report", "--help")
	p.says("/log T1 diff", "+++ b/T1.txt")
	p.says("/health", "steering · health", "Done.")
}

func discussing(p *person) {
	p.says("/list-phase-assumptions 2", "Done.", "Which beans?")
	decision := p.says("/discuss-phase 01", "Which beans?", "Recommended: broad")
	p.presses(decision, "2. --runner", "Your answer is in")
	p.presses(decision, "1. broad", "stale")
	requireText(p.tb, p.read(".kelix/phases/P1/CONTEXT.md"), "Answer: --runner")
	p.says("/map-codebase", "Done.", "STACK.md")
}

func planningPhases(p *person) {
	p.says("/plan-phase 2", "wait for approval", "verify: test -s T7.txt")
	p.says("/plan-milestone-gaps", "There is nothing to plan")
	p.says("/plan-goal a pond", "wait for approval", "T9")
	p.says("/debug the total is off", "Done.", "a cent is lost")
	p.presses(p.gets("wait for approval", "fix: the total is off"), "Approve", "Approved T10.")
}

func editingPhases(p *person) {
	p.says("/add-phase Winter", "Added phase P3")
	p.says("/insert-phase 1 Weeds", "Added phase P1.1")
	asked := p.says("/remove-phase 1.1", "Remove phase P1.1 (Weeds)?")
	p.presses(asked, "Keep", "stays")
	p.presses(asked, "Remove", "used already")
	p.presses(p.says("/remove-phase 3", "Remove phase P3"), "Remove", "Moved phase P3")
	p.says("/execute-phase 3", "There is no phase 3")
	p.says("/new-milestone Orchard", "Added milestone")
}

func accepting(p *person) {
	p.says("/execute-phase 1", "execute-phase", "Landed 1 task")
	p.says("/gate 1", "accepting · gate", "REQ-1")
	p.says("/verify-work P2", "the beans are picked")
	list := p.says("/verify-work", "the soil is dug")
	p.presses(list, "Pass REQ-1", "You accepted REQ-1")
	p.presses(list, "Fail REQ-1", "What is wrong with REQ-1?")
	p.says("/srv/soil has stones in it", "Added T2")
}

// holds come of runs that the bridge did not start.
func holds(p *person) {
	p.run(3, "kelix", "loop", "--quiet")
	first := p.gets("T1 waits for your approval", "+++ b/T1.txt", "more lines are not shown")
	p.presses(first, "Show more", "+900")
	p.says("/reject T1 too long", "Sent T1 back")
	p.run(3, "kelix", "loop", "--quiet")
	second := p.gets("T1 waits for your approval")
	p.presses(first, "Approve", "stale")
	p.presses(second, "Reject", "Why does T1 go back?")
	p.presses(p.says("still too long", "Sent T1 back"), "Run", "This needs you")
	p.presses(p.gets("T1 waits for your approval"), "Approve", "Approved T1 (change")
	p.requireCards(3, "T1 waits for your approval", "Change ")
}

func questions(p *person) {
	blocked := p.gets("T2 is blocked")
	p.run(3, "kelix", "loop", "--quiet")
	p.presses(p.gets("T1 asks: with tax?"), "Answer", "Send your answer for T1")
	p.says("yes\nverify: false", "Answered T1")
	p.says("/answer T2 try again", "Answered T2")
	p.presses(blocked, "Answer", "stale")
	requireText(p.tb, p.run(0, "kelix", "loop"), "Landed 2 tasks")
	p.requireCards(1, "T2 is blocked")
}
