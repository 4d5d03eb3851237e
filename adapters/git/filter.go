package git

import (
	"path"
	"path/filepath"
	"strings"

	"kelix/loop/branch"
	"kelix/planning"
)

// smudge gives the plan's files that a filter stores in another form, such as
// encrypted, the text that they have in a checkout.
func (r *Repo) smudge(folder string, files branch.Files) error {
	if len(files) == 0 || !r.mayFilterPlan() {
		return nil
	}
	var paths []string
	for name := range files {
		paths = append(paths, r.fromTop(planning.Path(name)))
	}
	out, err := r.run(call{args: []string{"check-attr", "-z", "--stdin", "filter", "working-tree-encoding"}, stdin: strings.Join(paths, "\x00")})
	// Each answer is the path, the attribute and its value.
	for fields := strings.Split(out, "\x00"); len(fields) >= 3 && err == nil; fields = fields[3:] {
		if fields[2] == "unspecified" || fields[2] == "unset" {
			continue
		}
		name := strings.TrimPrefix(fields[0], r.fromTop(planning.Folder)+"/")
		file := files[name]
		file.Text, err = r.run(call{args: []string{"cat-file", "--filters", "--path=" + fields[0], folder + ":" + name}})
		files[name] = file
	}
	return err
}

// mayFilterPlan saves most repositories a run of git.
func (r *Repo) mayFilterPlan() bool {
	attributes := textOf(filepath.Join(r.CommonDir, "info", "attributes")) + textOf(filepath.Join(r.Top, ".gitattributes"))
	for dir := r.fromTop(planning.Folder); dir != "."; dir = path.Dir(dir) {
		attributes += textOf(filepath.Join(r.Top, dir, ".gitattributes"))
	}
	return strings.Contains(attributes, "filter=") || strings.Contains(attributes, "working-tree-encoding=")
}

func lacksFilter(stderr string) bool {
	has := func(text string) bool { return strings.Contains(stderr, text) }
	return has("cannot fork to run") || has("not found") && (has("filter-process") || has("external filter") || has("git-lfs"))
}
