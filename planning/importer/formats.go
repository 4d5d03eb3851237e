package importer

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"kelix/internal/plansize"
	"kelix/markdown"
	"kelix/planning"
)

// format is one tool's way of writing a plan.
type format struct {
	name    string
	lookFor string // what to look for, in the owner's words
	// mainGlobs are the globs at which its main file is found, from a folder.
	mainGlobs []string
	// otherGlobs are the globs of its other files, from the main file's folder.
	otherGlobs []string
	mainFile   string // the main file's name, if it has members
	// planOf returns the plan that a path would be a part of, if the path alone tells.
	planOf func(name string) string
	// specs are the files beside the main one that define requirements.
	specs   []string
	accepts func(t *fileReader, file string) bool
	read    func(t *fileReader, file string, s *Source)
}

// formats are tried in order. The last accepts nearly anything, so a folder is
// searched for it only when it holds no other.
func formats() []format {
	return []format{gsd(), gsdLite(), openSpec(), taskMaster(), backlogMD(), beads(), specKit(), kiro(), ralph(), ralphex(), checklist()}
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

type planSource struct {
	format format
	file   string
}

// Read finds and reads the plans at a location. One that cannot be read is
// passed over, and named in the report, unless there is no other.
func Read(at Location) (Found, *planning.Problem) {
	t := &fileReader{Location: at, excess: map[string]*plansize.Excess{}}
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
	candidates := t.plansContaining(at.Path)
	if len(candidates) == 0 && info.IsDir() {
		candidates, found.skipped = t.search(at.Path)
	} else if len(candidates) == 0 {
		candidates = t.identify(at.Path)
	}
	first := t.problem
	for _, c := range candidates {
		if s := t.read(c); t.problem == nil {
			found.sources = append(found.sources, s)
			found.skipped = append(found.skipped, slices.DeleteFunc(s.leftOut, func(file string) bool { return slices.Contains(found.skipped, file) })...)
		} else {
			first, found.skipped = cmp.Or(first, t.problem), append(found.skipped, t.problem.String())
		}
	}
	if len(found.sources) == 0 {
		return Found{}, cmp.Or(first, &planning.Problem{File: at.Typed, Cause: "found no plan of a known kind", Hint: formatNames()})
	}
	return found, nil
}

func formatNames() string {
	var names []string
	for _, k := range formats() {
		names = append(names, k.name+" ("+k.lookFor+")")
	}
	return "kelix imports " + strings.Join(names, ", ")
}

func (r *fileReader) read(c planSource) *Source {
	r.problem = nil
	s := &Source{format: c.format.name, file: r.displayPath(c.file), storedPath: r.storedPath(c.file), name: strings.TrimSuffix(path.Base(c.file), path.Ext(c.file))}
	c.format.read(r, c.file, s)
	s.leaveOutCancelled()
	s.dropImportedIDs()
	if path.Ext(c.file) == ".md" {
		s.findMissedRequirements(markdown.Parse(r.text(c.file)))
	}
	for _, name := range c.format.specs {
		doc := markdown.Parse(r.text(sibling(c.file, name)))
		s.findMissedRequirements(doc)
		s.findUnnamedRequirements(doc)
	}
	s.dropImportedRequirements()
	s.addImpliedTasks()
	if len(s.tasks)+len(s.phases) == 0 {
		s.warnings.addAbout(s.missedIDs, missedIDsWarning)
		r.fail(c.file, 0, strings.Join(append([]string{"found no task in this " + s.format + " plan"}, s.warnings...), "; "), formatNames())
	}
	return s
}

// plansContaining returns the plan that a file or folder is a part of.
func (r *fileReader) plansContaining(name string) []planSource {
	for _, k := range formats() {
		if k.planOf == nil {
			continue
		}
		if main := k.planOf(name); main != "" && k.accepts(r, main) {
			return []planSource{{k, main}}
		}
	}
	const deepest = 4
	for dir, depth := path.Dir(name), 0; depth < deepest; dir, depth = path.Dir(dir), depth+1 {
		for _, k := range formats() {
			top, _, _ := strings.Cut(strings.TrimPrefix(name, dir+"/"), "/")
			isMember := slices.Contains(k.otherGlobs, top) || slices.Contains(k.otherGlobs, path.Base(dir)+"/*")
			if main := path.Join(dir, k.mainFile); isMember && r.exists(main) && k.accepts(r, main) {
				return []planSource{{k, main}}
			}
		}
	}
	return nil
}

func (r *fileReader) identify(file string) []planSource {
	for _, k := range formats() {
		if k.accepts(r, file) {
			return []planSource{{k, file}}
		}
	}
	return nil
}

// search returns the plans in a folder, and a word on the checklists that it
// leaves for the owner to name.
func (r *fileReader) search(dir string) (candidates []planSource, skipped []string) {
	all := formats()
	seen := map[string]bool{}
	for i, k := range all {
		others := len(candidates)
		for _, file := range r.glob(dir, k.mainGlobs...) {
			switch {
			case seen[file] || !k.accepts(r, file):
				continue
			case i == len(all)-1 && (others > 0 || isAboutProject(file)):
				skipped = append(skipped, r.displayPath(file)+": it has checkboxes too; give its path to import it")
			default:
				candidates = append(candidates, planSource{k, file})
			}
			seen[file] = true
		}
	}
	return candidates, skipped
}
