package main

import (
	"os"
	"path/filepath"
	"strings"

	"kelix/planning"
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
		"waiting":   {"", "- [ ] T21: ponder\n", waiting},
		"ranking":   {"", "- [ ] T1: plain\n- [ ] T2: doubtful, by kelix loop | review: task\n- [ ] T31: held | review: owner\n", ranking},
		"pausing":   {gardenRoadmap, "- [ ] T1: dig slowly | phase: P1 | req: REQ-1\n- [ ] T2: rake | phase: P1\n- [ ] T3: pick | phase: P2 | req: REQ-2\n", pausing},
		"settings":  {run: changingSettings},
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
	p.presses(p.says("/settings", "Language: English", "profile = cheap"), "中文", "语言：中文")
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
	p.says("/pause-work", "Work is paused", "Handoff from")
	p.says("/quick one", "Work is paused", "Next: /resume-work")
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
	p.says("/add-phase Winter", "Added phase P3", "Next: /plan-phase P3")
	p.says("/insert-phase 1 Weeds", "Added phase P1.1")
	asked := p.says("/remove-phase 1.1", "Remove phase P1.1 (Weeds)?")
	p.presses(asked, "Keep", "stays")
	p.presses(asked, "Remove", "used already")
	p.presses(p.says("/remove-phase 3", "Remove phase P3"), "Remove", "Moved phase P3")
	p.says("/execute-phase 3", "There is no phase 3")
	p.says("/new-milestone Orchard", "Added milestone", "Next: /plan-goal its goal")
}

func accepting(p *person) {
	p.says("/execute-phase 1", "execute-phase", "Landed 1 task")
	p.says("/gate 1", "accepting · gate", "REQ-1")
	p.requireButtons(p.says("/verify-work P2", "the beans are picked"), "Fail REQ-2")
	list := p.says("/verify-work", "the soil is dug", "Passed: 0 of 1")
	p.presses(list, "Pass REQ-1", "You accepted REQ-1", "every requirement of phase P1")
	requireText(p.tb, p.run(0, "kelix", "gate", "P1"), "verified, tried")
	p.says("/settings zh", "语言")
	p.requireButtons(p.says("/gsd:verify-work 1", "所有需求均已通过验收"), "不通过 REQ-1")
	p.says("/settings en", "Language")
	p.presses(list, "Fail REQ-1", "What is wrong with REQ-1?")
	p.says("/srv/soil has stones in it\nverify: false", "Added T2", "by /resume-work.")
	requireText(p.tb, p.read(".kelix/backlog.md"), "stones in it\n  details: verify: false\n")
	p.requireCards(0, "kelix accept")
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
	p.presses(p.says("still too long", "Sent T1 back"), "Run", "This needs you", "see /log T1 diff, then run /approve T1, or /reject T1 why")
	p.presses(p.gets("T1 waits for your approval"), "Approve", "Approved T1 (change")
	p.requireCards(3, "T1 waits for your approval", "Change ")
}

func questions(p *person) {
	blocked := p.gets("T2 is blocked")
	p.run(3, "kelix", "loop", "--quiet")
	p.presses(p.gets("T1 asks: with tax?"), "Answer", "Send your answer for T1")
	p.says("yes\nverify: false", "Answered T1")
	p.says("/report", "→ /answer T2 TEXT")
	p.says("/answer T2 try again", "Answered T2")
	p.presses(blocked, "Answer", "stale")
	requireText(p.tb, p.run(0, "kelix", "loop"), "Landed 2 tasks")
	p.requireCards(1, "T2 is blocked. /log")
}

// waiting has a question that takes two pages, and slips and looks before its answer.
func waiting(p *person) {
	p.run(3, "kelix", "loop", "--quiet")
	p.gets("T21 asks: 1 2 3")
	question := p.gets("899 900, unless you run kelix resume")
	p.presses(question, "Answer", "Send your answer for T21")
	p.says("/cancel", "no longer wait")
	p.says("thanks", "start with a slash")
	p.presses(question, "Answer", "Send your answer for T21")
	for _, slip := range []string{"/progres", "/answer", "/log T21"} {
		p.says(slip, "still waiting", "Send your answer for T21")
	}
	p.says("/settings zh", "仍在等待", "回复 T21")
	p.says("metric:\n\n  - [ ] T9: also this\nverify: false", "Answered T21")
	p.says("/resume-work", "已完成", "Landed 1 task")
	requireText(p.tb, p.read("../prompt.T21"), "answer: metric:\n\n  - [ ] T9: also this\nverify: false\n")
}

func ranking(p *person) {
	const finding = "open finding, major: it says to run kelix loop"
	p.says("/resume-work", "After this run", "Needs you: 1 · to read: 1 · other landings: 1", finding)
	p.gets("T31 waits for your approval") // a reply that comes before its card is refused
	p.says("/reject T31 first\nsecond", "Sent T31 back")
	p.run(3, "kelix", "loop", "--quiet")
	requireText(p.tb, p.read("../prompt.T31"), "first\nsecond")
	p.says("/settings zh", "语言")
	report := p.says("/report", "ranking · report", "智能体调用")
	rest := report.Text
	for _, part := range []string{"需要你处理（1）", "T31: held", "→ /log T31 diff", "→ /approve T31", "值得一看", "T2: doubtful, by kelix loop", finding, "→ /log T2 landed", "T1: plain"} {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			p.tb.Fatalf("%q is missing or out of order in:\n%s", part, report.Text)
		}
	}
	p.requireButtons(report, "查看 T31", "T2 的改动")
	p.presses(report, "T2 的改动", "+  hint: run kelix loop\n+Next: kelix loop")
	p.presses(p.presses(report, "查看 T31", "ranking · report", "T31 等待你批准"), "批准", "Approved T31")
	p.presses(report, "查看 T31", "已过期")
}

func pausing(p *person) {
	p.write("../wait", "")
	p.says("/execute-phase 1", "T1: attempt 1")
	p.says("/gsd:pause-work the rake is bent\nask Bo", "The run stops once", "Phase P1: Beds", "the rake is bent\nask Bo", "At work (1):\n• T1: dig slowly", "Left to do (2)")
	must(p.tb, os.Remove(filepath.Join(p.out, "wait")))
	p.gets("Work is paused", "Landed 1 task")
	p.says("/settings zh", "语言")
	p.says("/pause-work 明天继续", "工作已暂停", "ask Bo", "明天继续")
	p.says("/gsd:resume-work", "此后的变化：T1 running → verified", "只执行该阶段", "ask Bo", "明天继续")
	p.gets("已完成。", "Closed 1 phase")
	if tasks := p.status().Tasks; tasks[1].State != planning.Verified || tasks[2].State == planning.Verified {
		p.tb.Errorf("it was to resume the first phase alone: %v", tasks)
	}
	// A later stop from a terminal has no handoff.
	p.run(0, "kelix", "stop")
	p.says("/resume-work", "已完成。", "Landed 1 task")
	p.requireCards(1, "暂停时的情况")
}

func changingSettings(p *person) {
	list := p.says("/gsd:settings", "review.level = none", "autonomy.plan = false", "budget.per_day_usd = –")
	p.presses(p.presses(list, "review.level", "only make this stricter"), "owner", "review.level is now owner")
	p.says("/settings autonomy.plan on", "autonomy.plan is now true")
	p.says("/settings budget.per_day_usd $7.5", "is now 7.5")
	config := p.read(".kelix/kelix.toml")
	p.says("/settings review.level L1", "review.level stays owner", "needs a terminal")
	p.says("/settings zh", "语言")
	p.says("/settings autonomy.level high", "autonomy.level 仍为 normal")
	p.says("/settings agent.command touch x", "无法在聊天中设置 agent.command")
	p.says("/settings loop.workers 2\n[agent]", "loop.workers 不能设为")
	if now := p.read(".kelix/kelix.toml"); now != config {
		p.tb.Errorf("a refusal has changed the config to:\n%s", now)
	}
	p.presses(list, "Whole config", "plan = true", "per_day_usd = 7.5", `level = "L3"`)
}
