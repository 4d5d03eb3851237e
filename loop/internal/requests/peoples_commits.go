package requests

import (
	"cmp"
	"slices"
	"time"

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
