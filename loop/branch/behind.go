package branch

// Behind names the remote's copy of the base if that has commits which the owner's lacks. It fetches nothing.
func (b *Branch) Behind(remote string) (string, error) {
	local, err := b.repo.Tip(b.Base)
	if err != nil || local == "" || b.Base == detached {
		return "", err
	}
	refs := []string{"refs/remotes/" + remote + "/" + b.Base}
	if b.IsPending() {
		refs = append(refs, b.fetchedRef())
	}
	for _, ref := range refs {
		theirs, err := b.repo.Ref(ref)
		if err != nil {
			return "", err
		}
		if lacks, err := b.lacks(local, theirs); err != nil || lacks {
			return remote + "/" + b.Base, err
		}
	}
	return "", nil
}

func (b *Branch) lacks(tip, commit string) (bool, error) {
	if commit == "" {
		return false, nil
	}
	if found, _ := b.recent(tip, func(hash string) bool { return hash == commit }); found != "" { // which needs no run of git
		return false, nil
	}
	older, err := b.repo.MergeBase(tip, commit)
	return older != commit, err
}
