package git

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"kelix/loop/branch"
	"kelix/planning"
)

// mostWithoutGit is how many commits' trees are read sooner than git is started.
const mostWithoutGit = 50

var receiptsPath = planning.Path(planning.ReceiptsFolder)

// readReceiptFiles fills in those that a commit adds and removes. A merge does neither: the commits that it brings do.
func (r *Repo) readReceiptFiles(c *planning.Commit) error {
	if len(c.Parents) > 1 {
		return nil
	}
	var before entry
	after, err := r.find(c.Hash, receiptsPath)
	if err == nil && len(c.Parents) == 1 && (!r.shallow || r.Has(c.Parents[0])) {
		before, err = r.find(c.Parents[0], receiptsPath)
	}
	if err != nil || before.hash == after.hash {
		return err
	}
	var changes []fileChange
	if err := r.compare("", before.subtree(), after.subtree(), &changes); err != nil {
		return err
	}
	for _, change := range changes {
		list, file := &c.AddedReceipts, change.to
		if change.to.hash == "" {
			list, file = &c.RemovedReceipts, change.from
		}
		if !file.isFile() || change.from.hash != "" && change.to.hash != "" {
			continue
		}
		text, err := r.blob(file.hash, branch.SizeLimit(path.Join(planning.ReceiptsFolder, change.path)))
		if err != nil && !errors.Is(err, errTooLarge) {
			return err
		}
		*list = append(*list, text)
	}
	return r.forgiveTidying(c)
}

// forgiveTidying lets the owner delete old files: a commit that leaves the code alone reverts no work.
func (r *Repo) forgiveTidying(c *planning.Commit) error {
	if len(c.RemovedReceipts) == 0 {
		return nil
	}
	before, beforeErr := r.Code(c.Parents[0])
	after, afterErr := r.Code(c.Hash)
	if before == after {
		c.RemovedReceipts = nil
	}
	return cmp.Or(beforeErr, afterErr)
}

// readAllReceiptFiles does so for the commits of a walk, which come newest first.
func (r *Repo) readAllReceiptFiles(commits []*planning.Commit, tip string, others []string) error {
	if !r.mayHaveReceiptFiles(commits, append([]string{tip}, others...)) {
		return nil
	}
	if len(commits) > mostWithoutGit {
		selection := slices.Concat([]string{"rev-list", "--full-history", "--no-merges", tip, "--not"}, others, []string{"--", ":(top,literal)" + r.fromTop(receiptsPath)})
		out, err := r.run(call{args: selection, env: noReplaceEnv})
		if err != nil {
			return err
		}
		touches := map[string]bool{}
		for hash := range strings.FieldsSeq(out) {
			touches[hash] = true
		}
		commits = slices.DeleteFunc(commits, func(c *planning.Commit) bool { return !touches[c.Hash] })
	}
	for _, c := range commits {
		if err := r.readReceiptFiles(c); err != nil {
			return err
		}
	}
	return nil
}

// mayHaveReceiptFiles spares most projects a look at each commit's tree. A revert with any message
// can take the whole folder away, so it is also looked for in the latest commit whose message has
// receipts, and before the recent ones that are not kelix's.
func (r *Repo) mayHaveReceiptFiles(commits []*planning.Commit, ends []string) bool {
	isKelixs := func(c *planning.Commit) bool {
		return planning.HasReceipts(c.Message) || strings.HasPrefix(c.Message, planning.PlanCommitPrefix)
	}
	places := ends
	if i := slices.IndexFunc(commits, func(c *planning.Commit) bool { return planning.HasReceipts(c.Message) }); i >= 0 {
		places = append(places, commits[i].Hash)
	}
	for _, c := range commits[:min(len(commits), mostWithoutGit)] {
		if len(c.Parents) > 0 && !isKelixs(c) {
			places = append(places, c.Parents[0])
		}
	}
	return len(commits) > 0 && slices.ContainsFunc(places, func(commit string) bool {
		has, _ := r.Tracks(commit, receiptsPath) // a shallow clone lacks some
		return has
	})
}
