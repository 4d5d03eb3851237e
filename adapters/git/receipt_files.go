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
	const mostWithoutGit = 50
	// Most projects have no such files, and are spared a look at each commit's tree.
	places := append([]string{tip}, others...)
	for _, c := range commits[:min(len(commits), mostWithoutGit)] {
		if strings.Contains(c.Message, "evert") && len(c.Parents) > 0 {
			places = append(places, c.Parents[0])
		}
	}
	hasFolder := func(commit string) bool {
		has, _ := r.Tracks(commit, receiptsPath) // a shallow clone lacks some
		return has
	}
	if len(commits) == 0 || !slices.ContainsFunc(places, hasFolder) {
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
