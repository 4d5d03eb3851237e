package requests

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"kelix/internal/forge"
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

// unmergedCommits returns those that only the pending branch has.
func (q *Requests) unmergedCommits(v *project.View) (map[string]bool, error) {
	own := map[string]bool{}
	err := q.Repo.Walk(v.Tip, []string{q.base}, func(c planning.Commit) { own[c.Hash] = true })
	return own, err
}

// unmergedTasks returns the verified ones whose receipts only the pending branch has.
func (q *Requests) unmergedTasks(v *project.View) (tasks []*planning.TaskStatus, err error) {
	if q.Settings.IsPerTask() {
		return nil, nil
	}
	own, err := q.unmergedCommits(v)
	for _, task := range slices.Concat(v.Plan.Archive().Tasks, v.Plan.Tasks) {
		if task.State == planning.Verified && own[task.Commit] {
			tasks = append(tasks, task)
		}
	}
	return tasks, err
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
	own, err := q.unmergedCommits(v)
	if err != nil {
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
