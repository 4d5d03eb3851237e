package requests

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"kelix/internal/forge"
	"kelix/loop/fault"
	"kelix/loop/ledger"
	"kelix/loop/project"
	"kelix/planning"
)

// One request at a time offers what the pending branch has and the base lacks. Where each task has a
// request of its own, that is the plan: a closed phase, or a task that the base's backlog does not list.

// followBranch takes in what has happened to that request.
func (q *Requests) followBranch(ctx context.Context, v *project.View, r *record) error {
	request, err := q.find(ctx, r)
	switch {
	case err != nil || request.State == "":
		return err
	case request.State == forge.Merged:
		if err := q.fetchBase(); err != nil {
			return err
		}
		q.notice(request.URL + " is merged into " + q.Git.Remote.Base)
		return q.removeMerged(r)
	case request.State == forge.Closed:
		return q.decline(v, r, request.URL)
	}
	if err := q.offerBranch(ctx, v, r); err != nil {
		return err
	}
	if r.Due != nil {
		return q.addReworkTask(r)
	}
	said, err := q.listen(ctx, r)
	switch {
	case err != nil:
		return err
	case said.rework != nil && q.Settings.IsPerTask():
		return q.waitForOwner(r, planning.List(said.authors)+" wants changes to "+r.URL+", which holds only the plan", "edit the plan or push to that branch, then merge it by hand; or close it")
	case said.rework != nil:
		r.Due, r.RedRounds = said.rework, 0
		err = q.save(r)
	default:
		err = q.followCI(ctx, v, r, said)
	}
	if err != nil || r.Due == nil {
		return err
	}
	return q.addReworkTask(r)
}

// offerBranch leaves the request alone as long as merging it would bring all that matters.
func (q *Requests) offerBranch(ctx context.Context, v *project.View, r *record) error {
	lacking, err := q.lackingIn(v, q.base)
	if err != nil || len(lacking) == 0 || project.Digest(lacking...) == r.Declined {
		return err
	}
	if r.Branch == "" || r.Declined != "" {
		*r = record{key: r.key, hash: r.hash, Branch: q.Git.Remote.RequestBranch, Head: r.Head}
		if q.Settings.IsPerTask() { // a name of its own, so that no other request has ever had it
			r.Branch, r.Head = fmt.Sprintf("%s-%.7s", r.Branch, v.Tip), ""
		}
	}
	if v, err = q.takeInPeoplesCommits(v, r); err != nil {
		return err
	}
	if err := q.pushBranch(v, r); err != nil {
		return err
	}
	if err := q.describe(ctx, r, func() (text, error) { return q.branchText(v) }); err != nil {
		return err
	}
	if err := q.finishReworkTask(v, r); err != nil {
		return err
	}
	return q.sendAnswer(ctx, r)
}

// lackingIn lists what a tree lacks of the pending branch that is worth a request. Ticks, blocks, lessons and verdicts only ride along.
func (q *Requests) lackingIn(v *project.View, treeish string) ([]string, error) {
	lacking, err := q.changedPaths(treeish, v.Tip, func(path string) bool {
		_, isArchived := planning.ArchivePart(strings.TrimPrefix(path, planning.Folder+"/"))
		if !isReceipt(path) {
			return !isInPlan(path) || isArchived
		}
		text, isThere, err := q.Repo.File(v.Tip, path)
		return err != nil || isThere && !planning.HasOnlyReviews(text)
	})
	if err != nil {
		return nil, err
	}
	var backlogs [2]string
	for i, side := range []string{treeish, v.Tip} {
		files, err := q.Repo.PlanFiles(side)
		if err != nil {
			return nil, err
		}
		backlogs[i] = files.Backlog()
	}
	for _, task := range planning.OnlyIn(backlogs[1], backlogs[0]) {
		if status := v.Plan.Task(task.ID); status != nil && status.State == planning.Verified {
			lacking = append(lacking, task.ID)
		}
	}
	return lacking, nil
}

// unmergedTasks returns the verified ones whose receipts only the pending branch has.
func (q *Requests) unmergedTasks(v *project.View) (tasks []*planning.TaskStatus, err error) {
	if q.Settings.IsPerTask() {
		return nil, nil
	}
	own := map[string]bool{}
	err = q.Repo.Walk(v.Tip, []string{q.base}, func(c planning.Commit) { own[c.Hash] = true })
	for _, task := range slices.Concat(v.Plan.Archive().Tasks, v.Plan.Tasks) {
		if task.State == planning.Verified && own[task.Commit] {
			tasks = append(tasks, task)
		}
	}
	return tasks, err
}

// takeInPeoplesCommits makes their changes on the pending branch too, where agents then find them.
func (q *Requests) takeInPeoplesCommits(v *project.View, r *record) (*project.View, error) {
	before := r.Head
	commits, err := q.peoplesCommits(r)
	tip := v.Tip
	for i := 0; i < len(commits) && err == nil; i++ {
		if isThere, _ := q.reaches(tip, commits[i].Hash); !isThere { // the replay meets any lasting error too
			tip, err = q.takeIn(commits[i], tip, r)
		}
	}
	if err == nil && tip != v.Tip {
		if err = q.Git.Land(v.Tip, tip); err == nil {
			v, err = q.Plan.Read()
		}
	}
	if err == nil {
		err = q.takePeoplesCommits(r)
	}
	if err != nil || r.Head == before {
		return v, err
	}
	return v, q.save(r)
}

func (q *Requests) takeIn(commit planning.Commit, tip string, r *record) (string, error) {
	tree, err := q.replayCommit(commit, tip)
	if err == nil && tree == "" {
		err = fault.New(fault.Owner, fmt.Sprintf("the commit %.10s on %s conflicts with work that kelix has not pushed yet", commit.Hash, r.Branch),
			"merge the request as it is, or take that commit off its branch")
	}
	if err != nil {
		return "", err
	}
	if old, err := q.Repo.Tree(tip); err != nil || old == tree {
		return tip, err
	}
	return q.Repo.Commit(tree, planning.Message(fmt.Sprintf("%stake in %.10s from %s", planning.PlanCommitPrefix, commit.Hash, r.Branch), ""), tip)
}

// replayCommit returns the tree of onto with the commit's changes, or "" if they conflict.
func (q *Requests) replayCommit(commit planning.Commit, onto string) (string, error) {
	tree, err := q.Repo.Tree(commit.Hash)
	if err != nil || len(commit.Parents) != 1 {
		return "", err
	}
	return q.Repo.Replay(ledger.Changes{Base: commit.Parents[0], Tree: tree}, onto)
}

// addReworkTask makes a task of what is asked, since no one task answers for the request. Its title tells it from any other round's.
func (q *Requests) addReworkTask(r *record) error {
	if r.Due.Task != "" {
		return nil
	}
	title := fmt.Sprintf("rework request %d (round %.6s)", r.Number, r.Due.ID)
	_, err := q.Plan.CommitEdits("add a task for rework", func(v *project.View) (project.Edits, error) {
		if task := v.Plan.Repeats(title); task != nil {
			r.Due.Task = task.ID
			return nil, nil
		}
		r.Due.Task = v.Plan.NextID()
		lead := "The work that " + q.Git.Remote.Base + " lacks is in an open pull request. Change it as this asks:"
		_, err := q.Plan.AppendTask(v, planning.QuotingText(r.Due.Task, title, lead, strings.Join(r.Due.Words, "\n\n")))
		return project.BacklogEdit(v.Plan.Source()), err
	})
	if err == nil {
		err = q.Git.Sync()
	}
	if err != nil {
		return err
	}
	q.notice("added " + r.Due.Task + " for the rework of " + r.URL)
	r.KeepsHistory = true
	return q.save(r)
}

// finishReworkTask has the request answered once that task is verified, blocked or gone.
func (q *Requests) finishReworkTask(v *project.View, r *record) error {
	if r.Due == nil || r.Due.Task == "" {
		return nil
	}
	switch task := v.Plan.Task(r.Due.Task); {
	case task == nil:
	case task.State == planning.Verified:
		commit, err := q.Repo.ReadCommit(task.Commit)
		if err != nil {
			return err
		}
		r.Answer = reworkAnswer(r.Due, planning.SummaryIn(commit.Message), "", r.Head)
	case task.State == planning.Blocked:
		r.Answer = blockedAnswer(r.Due, task)
	default:
		return nil
	}
	r.Heard, r.Due = append(r.Heard, r.Due.Heard...), nil
	return q.save(r)
}

// branchText tells of each task, or else of the plan.
func (q *Requests) branchText(v *project.View) (text, error) {
	tasks, err := q.unmergedTasks(v)
	if err != nil {
		return text{}, err
	}
	news, err := q.planNews(v)
	if err != nil {
		return text{}, err
	}
	var body []string
	for _, task := range tasks {
		c := change{task: task, proof: task.Proof(), review: task.Reviewed, concerns: v.Plan.Concerns(task), used: v.Account.Task(task)}
		asked := c.asked()
		body = slices.Concat(body, []string{"### " + asked[0], ""}, c.evidence(), asked[1:], []string{""})
	}
	title := planning.PlanCommitPrefix + cmp.Or(news.title, project.UpdateSubject)
	if len(tasks) == 1 {
		title = v.Config.Git.InertSubjectOf(tasks[0].Task)
	} else if len(tasks) > 1 {
		title = planning.Inert(fmt.Sprintf("%d tasks: %s", len(tasks), planning.List(planning.IDs(tasks))))
	}
	return q.finishText(v, title, append(body, news.body...), tasks), nil
}

// planNews says what the request does to the plan, and what code it has that no task accounts for.
func (q *Requests) planNews(v *project.View) (news text, err error) {
	own := map[string]bool{}
	if err := q.Repo.Walk(v.Tip, []string{q.base}, func(c planning.Commit) { own[c.Hash] = true }); err != nil {
		return news, err
	}
	var closed []string
	for _, phase := range v.Plan.Phases {
		if phase.State != planning.Closed || !own[phase.Commit] {
			continue
		}
		closed, news.body = append(closed, phase.ID), append(news.body, "This closes phase "+escaped(phase.ID+", "+phase.Title)+". Its gate has passed.", "")
		for _, requirement := range phase.Coverage {
			news.body = append(news.body, "- "+escaped(requirement.ID+": "+requirement.Text+" ("+requirement.Proof().String()+")"))
		}
		news.body = append(news.body, "")
	}
	if len(closed) > 0 {
		news.title = planning.Inert("close phase " + planning.List(closed))
	}
	if !q.Settings.IsPerTask() {
		return news, nil
	}
	paths, err := q.changedPaths(q.base, v.Tip, func(path string) bool { return !isReceipt(path) })
	if plan := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !isInPlan(path) }); len(plan) > 0 {
		news.body = append(news.body, "It brings the plan up to date, with any edits from the checkout where kelix runs: "+codeList(plan), "")
	}
	if code := slices.DeleteFunc(paths, isInPlan); len(code) > 0 {
		news.title = cmp.Or(news.title, project.UpdateSubject) + ", and change code"
		news.body = append(news.body, "**It also changes code**, as acceptance tests or an undone task do: "+codeList(code))
	}
	return news, err
}
