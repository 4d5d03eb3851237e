package steer

import (
	"fmt"
	"maps"
	"slices"

	"kelix/loop/branch"
	"kelix/loop/fault"
	"kelix/loop/project"
	"kelix/planning"
	"kelix/planning/importer"
)

// Import adds to the owner's plan what is new in the plans of other tools.
func Import(p *project.Project, found importer.Found) (result importer.Result, err error) {
	if p, err = p.Owners(); err != nil {
		return result, err
	}
	_, err = p.Amend("import a plan", func(v *project.View) (project.Edits, error) {
		if result, err = mergeImport(found, v.Files, v.Plan); err != nil {
			return nil, err
		}
		// The backlog, first by name, goes last: a task is an error until its phase is there.
		var made project.Edits
		for _, name := range slices.Backward(slices.Sorted(maps.Keys(result.Files))) {
			if name != planning.ImportedFile {
				made = append(made, branch.Edit{Name: name, Text: result.Files[name]})
			}
		}
		// Were the record written sooner, a kill would make the new tasks look deleted.
		if record, ok := result.Files[planning.ImportedFile]; ok {
			made = append(made, branch.Edit{Name: planning.ImportedFile, Text: record})
		}
		return made, nil
	})
	return result, err
}

// PreviewImport returns what Import would do, also where there is no plan yet.
func PreviewImport(p *project.Project, found importer.Found) (importer.Result, error) {
	p, err := p.Owners()
	if err != nil {
		return importer.Result{}, err
	}
	snapshot, err := p.Branch.Read()
	if err != nil {
		return importer.Result{}, err
	}
	if snapshot.Files.Texts() == (planning.Texts{}) {
		empty := planning.Assess(planning.Backlog{}, planning.Roadmap{}, snapshot.Receipts, planning.Options{Archived: snapshot.Files.Archive()})
		return mergeImport(found, snapshot.Files, empty)
	}
	v, err := p.Read()
	if err != nil {
		return importer.Result{}, err
	}
	return mergeImport(found, v.Files, v.Plan)
}

func mergeImport(found importer.Found, files branch.Files, plan *planning.Plan) (importer.Result, error) {
	result, problem := importer.Merge(found, importer.Target{
		Texts: files.Texts(), Archive: files.Archive(), Taken: plan.Taken,
		Record: func() string { return files[planning.ImportedFile].Text },
		Has: func(name string) bool {
			_, has := files[name]
			return has
		},
	})
	if problem != nil {
		return result, fault.From(fault.Owner, *problem)
	}
	for name, text := range result.Files {
		if len(text) > branch.LargestFile {
			return result, fault.New(fault.Setup, fmt.Sprintf("%s would be over %d MB", planning.Path(name), branch.LargestFile>>20), "import a part of the plan at a time")
		}
	}
	return result, nil
}
