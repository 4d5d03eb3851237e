package requests

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"kelix/loop/fault"
	"kelix/loop/project"
	"kelix/planning"
)

// peoplesCommits returns those that the branch has gained since it was last seen, oldest first.
func (q *Requests) peoplesCommits(r *record) (commits []planning.Commit, err error) {
	head := q.Git.Remote.Head(r.Branch)
	if head == "" || head == r.Head {
		return nil, nil
	}
	err = q.Repo.Walk(head, []string{cmp.Or(r.Head, q.base), q.base}, func(c planning.Commit) { commits = append(commits, c) })
	return commits, err
}

// takePeoplesCommits enters them in the record, which the caller saves.
func (q *Requests) takePeoplesCommits(r *record) error {
	head := q.Git.Remote.Head(r.Branch)
	if head == "" || head == r.Head {
		return nil
	}
	commits, err := q.peoplesCommits(r)
	if err != nil {
		return err
	}
	for _, commit := range commits {
		paths, err := q.ownChanges(commit)
		if err != nil {
			return err
		}
		r.PeoplesFiles = append(r.PeoplesFiles, paths...)
		r.HasPeoplesWork = r.HasPeoplesWork || len(paths) > 0 || len(commit.Parents) == 1
	}
	slices.Sort(r.PeoplesFiles)
	r.PeoplesFiles = slices.Compact(r.PeoplesFiles)
	r.Head, r.HeadSince, r.KeepsHistory = head, time.Now(), true
	return nil
}

func (q *Requests) notePeoplesCommits(r *record) error {
	before := r.Head
	if err := q.takePeoplesCommits(r); err != nil || r.Head == before {
		return err
	}
	return q.save(r)
}

// ownChanges lists the files that a commit changes. Of a merge, those are the ones that git would not have merged so.
func (q *Requests) ownChanges(commit planning.Commit) (paths []string, err error) {
	if len(commit.Parents) == 0 {
		return nil, nil
	}
	before := commit.Parents[0]
	if len(commit.Parents) == 2 {
		if before, _, err = q.Repo.Merge(commit.Parents[0], commit.Parents[1]); err != nil {
			return nil, err
		}
	}
	return q.changedPaths(before, commit.Hash, func(string) bool { return true })
}

// takeInPeoplesCommits makes their changes on the pending branch too, where agents then find them.
func (q *Requests) takeInPeoplesCommits(v *project.View, r *record) (*project.View, error) {
	before := r.Head
	commits, err := q.peoplesCommits(r)
	tip := v.Tip
	for i := 0; i < len(commits) && err == nil; i++ {
		if isThere, _ := q.reaches(tip, commits[i].Hash); !isThere && len(commits[i].Parents) == 1 { // the replay meets any lasting error too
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
