package project

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"

	"kelix/loop/branch"
	"kelix/loop/config"
	"kelix/loop/fault"
	"kelix/loop/ledger"
	"kelix/planning"
)

// reviewPrefix starts the IDs given out on a review branch. The owner does not
// see them until the merge, and meanwhile goes on counting with T.
const reviewPrefix = "K"

// View is all that is known of a project at one moment.
type View struct {
	branch.Snapshot
	Config  config.Config
	Plan    *planning.Plan
	Ledger  ledger.Ledger
	Account ledger.Account
	// Breaker and Gate are the ledger's, if nothing has changed since.
	Breaker, Gate *ledger.Failure
	// Broken lists the closed requirements whose checks fail on the tip, unless those have yet to run there.
	Broken           []ledger.Broken
	ClosedUnchecked  bool
	IsClosedCheckDue bool // and have not even been tried

	lost []lostWork
}

// Read takes a view. It changes nothing.
func (p *Project) Read() (*View, error) {
	var v View
	var err error
	if v.Config, err = p.ConfigAt(p.Branch.Base); err != nil {
		return nil, err
	}
	v.Config.Forge.IsOn, v.Config.Forge.Requests = p.Forge.IsOn, p.Forge.Requests // no run changes where its work goes
	if v.Snapshot, err = p.Branch.Read(); err != nil {
		return nil, err
	}
	if format := v.Receipts.Format(); format > config.Format {
		return nil, fault.Newer("the history of "+p.Branch.Name, format, config.Format)
	}
	if v.Ledger, err = p.Store.Ledger(p.Branch.Name); err != nil {
		return nil, err
	}
	if v.Account, err = p.Store.Account(); err != nil {
		return nil, err
	}
	if v.Plan, err = p.Assess(&v, v.Files); err != nil {
		return nil, err
	}
	if err := p.withoutLostWork(&v); err != nil {
		return nil, err
	}
	v.Config = v.Config.WithTaskModels(taskModels(v.Plan))
	if err := p.readClosed(&v); err != nil {
		return nil, err
	}
	if v.Ledger.Breaker == nil && v.Ledger.Gate == nil {
		return &v, nil
	}
	now, err := p.Circumstances(&v)
	still := func(failure *ledger.Failure) *ledger.Failure {
		if failure == nil || failure.Circumstances != now {
			return nil
		}
		return failure
	}
	v.Breaker, v.Gate = still(v.Ledger.Breaker), still(v.Ledger.Gate)
	if v.Gate != nil && v.Gate.Unproved && len(v.Unproved(v.Plan.Active)) == 0 {
		v.Gate = nil // the owner has vouched for it since
	}
	return &v, err
}

// Assess judges other files of the plan against a view's receipts.
func (p *Project) Assess(v *View, files branch.Files) (*planning.Plan, error) {
	_, hasBacklog := files[planning.BacklogFile]
	if _, hasRoadmap := files[planning.RoadmapFile]; !hasBacklog && !hasRoadmap {
		if !v.Live && !p.Branch.IsReview() {
			return nil, fault.New(fault.Setup, fmt.Sprintf("the branch %s has no %s", p.Branch.Base, planning.Path(planning.BacklogFile)), "commit the plan there, or switch to that branch")
		}
		return nil, fault.New(fault.Setup, "there is no "+planning.Path(planning.BacklogFile)+" in this repository", "run kelix init")
	}
	options := planning.Options{Naming: planning.Naming{Given: v.Ledger.GivenIDs}, Archived: files.Archive(), Autonomous: v.Config.Autonomy.Level == config.High, Lost: v.lostIDs()}
	if p.Branch.IsReview() {
		options.Prefix, options.Owners, options.Offered = reviewPrefix, v.OwnersCopy, v.offeredWork()
	}
	plan, problem := planning.Read(files.Texts(), v.Receipts, options)
	if problem != nil {
		return nil, cmp.Or[error](refuseOversize(v.Files, files), fault.From(fault.Owner, *problem))
	}
	for _, phase := range plan.Phases {
		name := planning.ContextFile(phase.Phase)
		if problem := planning.Unreadable(planning.Path(name), files[name].Text); problem != nil {
			return nil, cmp.Or[error](refuseOversize(v.Files, files), fault.From(fault.Owner, *problem))
		}
		plan.Problems = append(plan.Problems, planning.Garbled(planning.Path(name), files[name].Text)...)
		_, problems := phase.ParseAcceptance(files[planning.AcceptanceFile(phase.Phase)].Text)
		plan.Problems = append(plan.Problems, problems...)
	}
	return plan, nil
}

// Circumstances identifies the code, the plan and the config, leaving out
// what the runner's own plan commits change.
func (p *Project) Circumstances(v *View) (string, error) {
	code, err := p.Repo.Code(v.Tip)
	return Digest(code, v.PlanState()), err
}

// PlanState is the circumstances without the code.
func (v *View) PlanState() string {
	parts := []string{v.Config.Source}
	files := v.With(branch.Change{Backlog: v.Plan.Synced()})
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if branch.IsEssential(name) && name != planning.StateFile {
			parts = append(parts, name, strings.ReplaceAll(files[name].Text, "\r", ""))
		}
	}
	return Digest(parts...)
}

// Digest identifies some texts, in their order.
func Digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:16])
}

// State returns what STATE.md should say while a task, or none, is worked on.
func (v *View) State(current string) planning.State {
	last, commit := v.Receipts.Latest()
	return planning.State{
		Milestone: v.Plan.Milestone(), Phase: v.Plan.ActiveID(),
		CurrentTask: current, LastTask: last, LastVerifiedCommit: commit,
		Done: planning.Count(v.Plan.Tasks, planning.Verified), Total: len(v.Plan.Tasks),
		Blockers: v.Blockers(),
	}
}

// PlanCommit returns the change that commits the backlog and STATE.md as the
// view has them.
func (v *View) PlanCommit(subject string, trailers ...string) branch.Change {
	return branch.Change{
		Backlog: v.Plan.Synced(), State: v.State("").String(),
		Message: planning.Message(planning.PlanCommitPrefix+subject, "", trailers...), Receipts: len(trailers) > 0,
	}
}

// Edit replaces the view's backlog.
func (p *Project) Edit(v *View, backlog string) (err error) {
	v.Plan, err = p.Assess(v, v.With(branch.Change{Backlog: backlog}))
	return err
}

// Phase returns the phase that the owner names.
func (v *View) Phase(reference string) (*planning.PhaseStatus, error) {
	if phase := v.Plan.Phase(reference); phase != nil {
		return phase, nil
	}
	return nil, fault.New(fault.Setup, fmt.Sprintf("the roadmap has no phase %q", reference), v.Plan.PhaseHint(reference))
}

// Task returns the task that the owner names.
func (v *View) Task(reference string) (*planning.TaskStatus, error) {
	if task := v.Plan.Task(reference); task != nil {
		return task, nil
	}
	return nil, fault.New(fault.Setup, fmt.Sprintf("the backlog has no task %q", reference), v.Plan.TaskHint(reference))
}

// Plan returns the plan as it stands. It runs and changes nothing.
func (p *Project) Plan() (*planning.Plan, error) {
	v, err := p.Read()
	if err != nil {
		return nil, err
	}
	return v.Plan, nil
}

// IsGatesTurn reports whether only the gate stands between the active phase and
// its receipt, and nothing says that it would not pass.
func (v *View) IsGatesTurn() bool {
	if active := v.Plan.Active; active == nil || !active.Complete || v.Gate != nil {
		return false
	}
	b := v.Batch(v.Plan.Active)
	return len(b.Tasks) == 0 || b.IsDue() && v.Breaker == nil
}

// SameCode reports whether two trees differ in the plan at most.
func (p *Project) SameCode(a, b string) (bool, error) {
	before, err := p.Repo.Code(a)
	if err != nil {
		return false, err
	}
	after, err := p.Repo.Code(b)
	return before == after, err
}
