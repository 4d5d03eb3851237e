package git

import (
	"crypto/sha256"
	"encoding/hex"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
)

// objectCache holds the latest objects of a kind, which each iteration asks for many
// times. A hash means the same in any repository, so all handles share them.
type objectCache[V []entry | commit] struct {
	sync.Mutex
	byHash map[string]V
}

var (
	trees   = objectCache[[]entry]{byHash: map[string][]entry{}}
	commits = objectCache[commit]{byHash: map[string]commit{}}
)

func (r *objectCache[V]) get(hash string) (V, bool) {
	r.Lock()
	defer r.Unlock()
	value, ok := r.byHash[hash]
	return value, ok
}

func (r *objectCache[V]) put(hash string, value V) V {
	const most = 32
	r.Lock()
	defer r.Unlock()
	if len(r.byHash) >= most {
		clear(r.byHash)
	}
	if plumbing.IsHash(hash) || len(hash) == hex.EncodedLen(sha256.Size) { // a name would mean another object tomorrow
		r.byHash[hash] = value
	}
	return value
}
