package planning

import "slices"

// TaskState says where a task stands.
type TaskState string

// The states of a task. Running and Held are facts of a run, which Assess
// never finds.
const (
	Ready    TaskState = "ready"
	Waiting  TaskState = "waiting"
	Proposed TaskState = "proposed"
	Running  TaskState = "running"
	Held     TaskState = "held"
	Blocked  TaskState = "blocked"
	Claimed  TaskState = "claimed"
	Reverted TaskState = "reverted"
	Verified TaskState = "verified"
)

// Finished reports whether a task in this state satisfies its dependents.
func (s TaskState) Finished() bool { return s == Verified || s == Claimed }

// TaskStatus is a task with its references resolved and its state known.
type TaskStatus struct {
	Task
	State        TaskState
	Commit       string // that holds its receipt, if verified
	Attested     bool
	Reviewed     Review // as its receipts have it
	Parked       bool   // blocked by a plan error
	Unapproved   bool   // it is proposed, whether or not it may run
	Requirements []*RequirementStatus

	phase *PhaseStatus
	deps  []*TaskStatus
	order int // of its receipt in history

	receipt  *receiptEntry // if it is verified
	receipts *Receipts

	plan    *Plan
	offered bool // its work waits to be merged, and so does all that it lacks
}

// Plan is the backlog and the roadmap, judged against the receipts.
type Plan struct {
	Tasks    []*TaskStatus
	Phases   []*PhaseStatus
	Active   *PhaseStatus // the first that is not closed; nil if there is none
	Problems []Problem

	backlog      Backlog
	roadmap      Roadmap
	receipts     *Receipts
	options      Options
	archive      *Plan
	ownersLines  map[string]map[int]int // by file
	idAssigner   *idAssigner
	tasks        index[*TaskStatus]
	phases       index[*PhaseStatus]
	requirements index[*RequirementStatus]
}

// Options are what a plan's reading depends on, beside its files and git.
type Options struct {
	Naming
	Archived []Texts
	// Autonomous lets the tasks that kelix proposed run without approval.
	Autonomous bool
	// Lost lists the tasks whose receipts hold, though their work is gone.
	Lost []string
	// Offered has the fingerprints, by ID, of tasks whose work waits to be merged. Others can be built on it.
	Offered map[string]string
	Owners  OwnersCopy
}

// Texts are the two files of a plan.
type Texts struct{ Backlog, Roadmap string }

// Texts returns the plan's files as they were read.
func (p *Plan) Texts() Texts { return Texts{p.Source(), p.roadmap.doc.Source} }

// Read parses and assesses a plan. It returns a problem only if no part of a
// file can be trusted.
func Read(texts Texts, receipts *Receipts, options Options) (*Plan, *Problem) {
	backlog, problem := ParseBacklog(texts.Backlog)
	if problem != nil {
		return nil, problem
	}
	roadmap, problem := ParseRoadmap(texts.Roadmap)
	if problem != nil {
		return nil, problem
	}
	return Assess(backlog, roadmap, receipts, options), nil
}

// Assess works out where everything stands.
func Assess(backlog Backlog, roadmap Roadmap, receipts *Receipts, options Options) *Plan {
	plan := &Plan{backlog: backlog, roadmap: roadmap, receipts: receipts, options: options, Problems: slices.Concat(backlog.problems, roadmap.problems)}
	plan.idAssigner = newIDAssigner(plan)
	plan.addPhases(roadmap)
	statuses := make([]TaskStatus, len(backlog.Tasks))
	plan.Tasks = slices.Grow(plan.Tasks, len(statuses))
	for i, task := range backlog.Tasks {
		if task.ID == "" {
			task.ID = plan.idAssigner.idFor(task.Title)
		}
		task.problems = slices.Clone(task.problems)
		if statuses[i] = taskStatusOf(task, receipts); statuses[i].State == Verified && slices.Contains(options.Lost, task.ID) {
			statuses[i] = TaskStatus{Task: statuses[i].Task, State: Reverted}
		}
		statuses[i].plan, plan.Tasks = plan, append(plan.Tasks, &statuses[i])
	}
	if options.Autonomous {
		plan.autoApproveProposals()
	}
	plan.lint()
	plan.setAsideProofTasks()
	plan.assessPhases(receipts)
	plan.markOffered()
	plan.markWaiting()
	plan.Problems = plan.InOwnersCopy(plan.Problems)
	sortProblems(plan.Problems)
	return plan
}

// taskStatusOf sets what the plan says of a task against what git says.
func taskStatusOf(task Task, receipts *Receipts) TaskStatus {
	// Once kelix has written "status: done", it is the box that the owner clears.
	if len(receipts.entries[receiptKey{kindTask, task.ID}]) > 0 {
		task.Ticked = task.source.item.Box.Ticked
	}
	status := TaskStatus{Task: task, State: Ready}
	switch e := receipts.forTask(task); {
	case e != nil && e.state == inEffect:
		status.State, status.Commit, status.order = Verified, e.commit.hash, e.commit.order
		status.Attested, status.Reviewed = e.detail == attestedDetail, receipts.reviewOf(e)
		status.receipt, status.receipts = e, receipts
	case e != nil && e.state == wasReverted && (task.Ticked || e.bulkRevert):
		status.State = Reverted
	case task.Ticked:
		status.State = Claimed
	case task.Status == StatusBlocked && !task.answered:
		status.State = Blocked
	case task.Status == StatusProposed:
		status.State, status.Unapproved = Proposed, true
	}
	return status
}

func (t *TaskStatus) unfinished() bool { return !t.State.Finished() }

func (t *TaskStatus) unmetDeps() []*TaskStatus {
	var unmet []*TaskStatus
	for _, dep := range t.deps {
		if dep.unfinished() {
			unmet = append(unmet, dep)
		}
	}
	return unmet
}

// Count returns how many of the tasks are in a state.
func Count(tasks []*TaskStatus, state TaskState) int {
	n := 0
	for _, task := range tasks {
		if task.State == state {
			n++
		}
	}
	return n
}

// Milestone returns the active phase's milestone, or the last one once all
// phases are closed.
func (p *Plan) Milestone() string {
	if p.Active != nil {
		return p.Active.Milestone
	}
	if n := len(p.roadmap.milestones); n > 0 {
		return p.roadmap.milestones[n-1].ID
	}
	return ""
}

// ActiveID returns the ID of the active phase, if there is one.
func (p *Plan) ActiveID() string {
	if p.Active == nil {
		return ""
	}
	return p.Active.ID
}

// Task returns the task that a reference means, or nil.
func (p *Plan) Task(reference string) *TaskStatus {
	task, _ := p.tasks.find(reference)
	return task
}

// Phase returns the phase that a reference means, or nil.
func (p *Plan) Phase(reference string) *PhaseStatus {
	phase, _ := p.phases.find(reference)
	return phase
}

// Requirement returns the requirement that a reference means, or nil.
func (p *Plan) Requirement(reference string) *RequirementStatus {
	requirement, _ := p.requirements.find(reference)
	return requirement
}

// TaskHint says how to mend a reference to no task.
func (p *Plan) TaskHint(reference string) string {
	return p.tasks.hint(reference, "the IDs are in "+Path(BacklogFile))
}

// PhaseHint says how to mend a reference to no phase.
func (p *Plan) PhaseHint(reference string) string {
	if p.Archive().Phase(reference) != nil {
		return "that phase is in " + Path(archiveFolder) + "; name one of the roadmap"
	}
	return p.phases.hint(reference, "phases are headings in "+Path(RoadmapFile)+`, as in "### Phase P1 — Title"`)
}
