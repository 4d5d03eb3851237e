package branch

import (
	"kelix/loop/fault"
	"kelix/planning"
)

// mergeFiles brings the owner's changes since the ancestor into the branch's
// files. The backlog is merged task by task, and any other file line by line.
func (b *Branch) mergeFiles(ancestor, onBranch, owner Files) (Files, error) {
	merged := Files{}
	for _, side := range []Files{onBranch, owner} {
		for name := range side {
			was, existed := ancestor[name]
			is, exists := owner[name]
			winner := onBranch
			if name != planning.StateFile && (exists != existed || is != was) {
				winner = owner
			}
			if file, ok := winner[name]; ok {
				merged[name] = file
			}
		}
	}
	for name, file := range merged {
		was, there := ancestor[name], onBranch[name]
		if name == planning.BacklogFile || there == was || there == file || there.Text == "" || !IsEssential(name) {
			continue
		}
		var err error
		if file.Text, err = b.mergeText(name, was.Text, there.Text, file.Text); err != nil {
			return nil, err
		}
		merged[name] = file
	}
	if _, ok := merged[planning.BacklogFile]; !ok {
		return merged, nil
	}
	var backlogs [3]planning.Backlog
	for i, side := range []Files{ancestor, onBranch, owner} {
		var problem *planning.Problem
		// An ancestor that cannot be read counts as empty.
		if backlogs[i], problem = planning.ParseBacklog(side.Backlog()); problem != nil && i > 0 {
			return nil, fault.From(fault.Owner, *problem)
		}
	}
	merged[planning.BacklogFile] = File{Text: planning.MergeBacklogs(backlogs[0], backlogs[1], backlogs[2]), Encoding: merged[planning.BacklogFile].Encoding}
	return merged, nil
}

// mergeText keeps both sides' lines where they add at one place. In a roadmap
// their order matters: a heading of one must not capture the other's requirement.
func (b *Branch) mergeText(name, ancestor, onBranch, owner string) (string, error) {
	merged, err := b.repo.MergeText(ancestor, onBranch, owner)
	if err != nil || name != planning.RoadmapFile || planning.KeepsPhases(merged, onBranch, owner) {
		return merged, err
	}
	return b.repo.MergeText(ancestor, owner, onBranch)
}
