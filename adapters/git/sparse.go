package git

import (
	"path/filepath"

	"kelix/planning"
)

func (l Location) mayBeSparse() bool {
	return exists(filepath.Join(l.GitDir, "info", "sparse-checkout"))
}

// KeepPlanInSight adds the plan's folder to a sparse checkout, from which git
// would remove it once it is committed. It reports whether the checkout is one.
func (r *Repo) KeepPlanInSight() (isSparse bool, err error) {
	if !r.mayBeSparse() {
		return false, nil
	}
	settings, err := r.config()
	if err != nil || !isTrue(settings["core.sparsecheckout"]) {
		return false, err
	}
	return true, r.write(call{args: []string{"sparse-checkout", "add", r.fromTop(planning.Folder)}})
}
