package git

import (
	"strings"
	"sync"

	"kelix/loop/project"
)

// NewHandle returns the repository for use by another goroutine.
func (r *Repo) NewHandle() project.Repository {
	handle := Open(r.Location, r.writerEnv)
	handle.answers = r.answers
	return handle
}

// answers has what git said of things that are taken not to change while a repository is
// open, such as its config. All of its handles share them.
type answers struct {
	sync.Mutex
	byCommand map[string]string
}

// runOnce is run for such a question.
func (r *Repo) runOnce(c call) (out string, err error) {
	r.answers.Lock()
	defer r.answers.Unlock()
	key := strings.Join(c.args, " ")
	out, isKnown := r.answers.byCommand[key]
	if !isKnown {
		if out, err = r.run(c); err == nil {
			r.answers.byCommand[key] = out
		}
	}
	return out, err
}
