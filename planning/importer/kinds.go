package importer

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"kelix/internal/plansize"
	"kelix/planning"
)

// kind is one tool's way of writing a plan.
type kind struct {
	name string
	sign string // what to look for, in the owner's words
	// places are the globs at which its main file is found, from a folder.
	places []string
	// members are the globs of its other files, from the main file's folder.
	members []string
	main    string // the main file's name, if it has members
	accepts func(t *tree, file string) bool
	read    func(t *tree, file string, s *Source)
}

// kinds are tried in order. The last accepts nearly anything, so a folder is
// searched for it only when it holds no other.
func kinds() []kind {
	return []kind{gsd(), gsdLite(), specKit(), kiro(), ralph(), ralphex(), checklist()}
}

// Location says where to read. Root and Path are paths within Files.
type Location struct {
	Files fs.FS
	Root  string // the repository that is imported into
	Path  string
	Typed string // Path as the owner gave it
}

// Found is what a location holds.
type Found struct {
	sources []*Source
	skipped []string
}

type candidate struct {
	kind kind
	file string
}

// Read finds and reads the plans at a location. One that cannot be read is
// passed over, and named in the report, unless there is no other.
func Read(at Location) (Found, *planning.Problem) {
	t := &tree{Location: at, excess: map[string]*plansize.Excess{}}
	info, err := fs.Stat(at.Files, at.Path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return Found{}, &planning.Problem{File: at.Typed, Cause: "there is no such file or folder", Hint: "give the path of a project, of its plan's folder, or of a plan"}
	case err != nil:
		t.failToOpen(at.Path, err)
		return Found{}, t.problem
	case within(path.Join(at.Root, planning.Folder), at.Path):
		return Found{}, &planning.Problem{File: at.Typed, Cause: "this is the plan that kelix would import into", Hint: "give the path of the other tool's plan"}
	}
	var found Found
	candidates := t.owner(at.Path)
	if len(candidates) == 0 && info.IsDir() {
		candidates, found.skipped = t.search(at.Path)
	} else if len(candidates) == 0 {
		candidates = t.identify(at.Path)
	}
	first := t.problem
	for _, c := range candidates {
		if s := t.read(c); t.problem == nil {
			found.sources = append(found.sources, s)
		} else {
			first, found.skipped = cmp.Or(first, t.problem), append(found.skipped, t.problem.String())
		}
	}
	if len(found.sources) == 0 {
		return Found{}, cmp.Or(first, &planning.Problem{File: at.Typed, Cause: "found no plan of a known kind", Hint: knownKinds()})
	}
	return found, nil
}

func knownKinds() string {
	var names []string
	for _, k := range kinds() {
		names = append(names, k.name+" ("+k.sign+")")
	}
	return "kelix imports " + strings.Join(names, ", ")
}

func (t *tree) read(c candidate) *Source {
	t.problem = nil
	s := &Source{kind: c.kind.name, file: t.shown(c.file), place: t.place(c.file), name: strings.TrimSuffix(path.Base(c.file), path.Ext(c.file))}
	c.kind.read(t, c.file, s)
	s.leaveOutCancelled()
	s.settleStrays()
	s.implyTasks()
	if len(s.tasks)+len(s.phases) == 0 {
		s.remarks.addOn(s.strays, strayRemark)
		t.fail(c.file, 0, strings.Join(append([]string{"found no task in this " + s.kind + " plan"}, s.remarks...), "; "), knownKinds())
	}
	return s
}

// owner returns the plan that a file or folder is a part of.
func (t *tree) owner(name string) []candidate {
	const deepest = 4
	for dir, depth := path.Dir(name), 0; depth < deepest; dir, depth = path.Dir(dir), depth+1 {
		for _, k := range kinds() {
			top, _, _ := strings.Cut(strings.TrimPrefix(name, dir+"/"), "/")
			isMember := slices.Contains(k.members, top) || slices.Contains(k.members, path.Base(dir)+"/*")
			if main := path.Join(dir, k.main); isMember && t.exists(main) && k.accepts(t, main) {
				return []candidate{{k, main}}
			}
		}
	}
	return nil
}

func (t *tree) identify(file string) []candidate {
	for _, k := range kinds() {
		if k.accepts(t, file) {
			return []candidate{{k, file}}
		}
	}
	return nil
}

// search returns the plans in a folder, and a word on the checklists that it
// leaves for the owner to name.
func (t *tree) search(dir string) (candidates []candidate, skipped []string) {
	all := kinds()
	seen := map[string]bool{}
	for i, k := range all {
		others := len(candidates)
		for _, file := range t.glob(dir, k.places...) {
			switch {
			case seen[file] || !k.accepts(t, file):
				continue
			case i == len(all)-1 && (others > 0 || isAboutProject(file)):
				skipped = append(skipped, t.shown(file)+": it has checkboxes too; give its path to import it")
			default:
				candidates = append(candidates, candidate{k, file})
			}
			seen[file] = true
		}
	}
	return candidates, skipped
}
