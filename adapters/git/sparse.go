package git

import (
	"path/filepath"
	"strings"

	"kelix/loop/fault"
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

// requirePlanInSight refuses a sparse checkout that leaves out the committed plan.
func (r *Repo) requirePlanInSight() error {
	if exists(filepath.Join(r.Root, planning.Folder)) || !r.mayBeSparse() {
		return nil
	}
	folder := r.fromTop(planning.Folder)
	if out, _ := r.run(call{args: []string{"ls-files", "-t", "--", ":(literal)" + folder}}); strings.HasPrefix(out, "S ") { // any lasting error meets the next command
		return fault.New(fault.Setup, "the sparse checkout leaves out "+folder, "run git sparse-checkout add "+folder)
	}
	return nil
}
