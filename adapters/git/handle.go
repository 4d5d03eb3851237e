package git

import "kelix/loop/project"

// NewHandle returns the repository for use by another goroutine.
func (r *Repo) NewHandle() project.Repository { return Open(r.Location, r.writerEnv) }
