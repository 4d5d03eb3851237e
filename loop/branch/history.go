package branch

import (
	"slices"
	"strings"

	"kelix/planning"
)

// receiptCache keeps abridged receipts from one command to the next. A key names
// commits, whose histories never change, so nothing in it can be out of date.
type receiptCache interface {
	// Cached returns "" for a key that it has nothing for.
	Cached(key string) string
	// CachedKeys lists what it has.
	CachedKeys() []string
	// Cache may keep nothing, and does not start keeping things for a short history.
	Cache(key, text string, short bool)
}

// history returns the receipts that the tips reach, as if each were merged
// into those before it.
func (b *Branch) history(tips ...string) (*planning.Receipts, error) {
	tips = slices.DeleteFunc(tips, func(tip string) bool { return tip == "" })
	key := strings.Join(tips, "+")
	if b.receipts != nil && (key == b.readTo || len(tips) == 1 && b.extend(b.receipts, b.readTo, key)) {
		b.readTo = key
		return b.receipts, nil
	}
	b.receipts, b.reached = nil, map[string]bool{}
	receipts := planning.FromAbridgement(b.repo.Cached(key))
	if receipts == nil {
		var err error
		if receipts, err = b.fromCache(tips); err == nil && receipts == nil {
			receipts, err = b.whole(tips)
		}
		if err != nil {
			return nil, err
		}
		b.cache(key, receipts)
	}
	b.receipts, b.readTo = receipts, key
	return receipts, nil
}

func (b *Branch) cache(key string, receipts *planning.Receipts) {
	const long = 100
	if key != "" {
		b.repo.Cache(key, receipts.Abridgement(), receipts.Length() < long)
	}
}

// recent goes back from a tip, without starting git, to the first commit for which a
// condition holds. It returns "" for that one if a merge or too many commits are in between.
func (b *Branch) recent(tip string, isKnown func(hash string) bool) (known string, added []planning.Commit) {
	const most = 16
	for !isKnown(tip) {
		commit, err := b.repo.ReadCommit(tip)
		if err != nil || len(commit.Parents) != 1 || len(added) == most {
			return "", nil // reading it all again meets any lasting error too
		}
		added, tip = append(added, commit), commit.Parents[0]
	}
	slices.Reverse(added)
	return tip, added
}

// extend adds the few commits that a branch has gained since its receipts were read, and
// reports whether that was all that happened to it.
func (b *Branch) extend(receipts *planning.Receipts, readTo, tip string) bool {
	known, added := b.recent(tip, func(hash string) bool { return hash == readTo })
	for _, commit := range added {
		receipts.Add(commit)
	}
	return known != "" && !receipts.Doubtful()
}

// fromCache goes on from the latest cached commit on the first tip's main line,
// whose history is the very start of the tip's. It returns nil if that won't do.
func (b *Branch) fromCache(tips []string) (*planning.Receipts, error) {
	cached := b.repo.CachedKeys()
	if len(cached) == 0 || len(tips) == 0 {
		return nil, nil
	}
	if known, _ := b.recent(tips[0], func(hash string) bool { return slices.Contains(cached, hash) }); known != "" && len(tips) == 1 {
		if receipts := planning.FromAbridgement(b.repo.Cached(known)); receipts != nil && b.extend(receipts, known, tips[0]) {
			return receipts, nil
		}
		return nil, nil
	}
	for _, depth := range []int{50, 10_000} {
		line, err := b.repo.MainLine(tips[0], depth)
		if err != nil {
			return nil, err
		}
		at := slices.IndexFunc(line, func(hash string) bool { return slices.Contains(cached, hash) })
		if at < 0 {
			continue
		}
		receipts := planning.FromAbridgement(b.repo.Cached(line[at]))
		if receipts == nil {
			break
		}
		if err := b.walk(receipts, []string{line[at]}, tips, nil); err != nil || receipts.Doubtful() {
			return nil, err
		}
		return receipts, nil
	}
	return nil, nil
}

// whole reads every commit. On the way it caches an earlier one, which a rebase,
// a reset or another branch will most often still have.
func (b *Branch) whole(tips []string) (*planning.Receipts, error) {
	const back = 200
	receipts := &planning.Receipts{}
	if len(tips) == 0 {
		return receipts, nil
	}
	line, err := b.repo.MainLine(tips[0], back)
	if err != nil {
		return nil, err
	}
	return receipts, b.walk(receipts, nil, tips, func(hash string) {
		if len(line) == back && hash == line[back-1] {
			b.cache(hash, receipts)
		}
	})
}

func (b *Branch) walk(receipts *planning.Receipts, seen, tips []string, added func(hash string)) error {
	for _, tip := range tips {
		err := b.repo.Walk(tip, seen, func(commit planning.Commit) {
			if receipts.Add(commit); added != nil {
				added(commit.Hash)
			}
		})
		if err != nil {
			return err
		}
		seen = append(seen, tip)
	}
	return nil
}

// isInHistory reports whether a commit is in the history last read.
func (b *Branch) isInHistory(commit string) (bool, error) {
	if known := b.receipts.Contains(commit) || b.reached[commit]; known || !b.receipts.Abridged() {
		return known, nil
	}
	for tip := range strings.SplitSeq(b.readTo, "+") {
		if forkPoint, err := b.repo.MergeBase(commit, tip); err != nil || forkPoint == commit {
			b.reached[commit] = err == nil
			return err == nil, err
		}
	}
	return false, nil
}
