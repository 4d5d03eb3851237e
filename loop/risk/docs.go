package risk

import (
	"path"
	"slices"
	"strings"
)

var (
	markupExtensions = []string{".md", ".markdown", ".mdx", ".rst", ".adoc", ".asciidoc", ".textile", ".rdoc"}
	docFolders       = []string{"docs", "doc", "documentation", "man"}
	docAssets        = []string{".txt", ".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".avif", ".ico", ".pdf", ".1", ".5", ".7", ".8"}
	noticeNames      = []string{
		"readme", "license", "licence", "unlicense", "copying", "copyright", "notice", "patents",
		"changelog", "changes", "history", "news", "authors", "contributors", "contributing", "maintainers",
	}
	// Programs read these, wherever they are.
	dataFileNames = []string{"requirements", "constraints", "cmakelists", "robots"}
	// What lies in these is input or expected output, in whatever format.
	fixtureFolders = []string{"testdata", "fixtures", "__fixtures__", "__snapshots__"}
)

// DocsOnly reports whether there are paths, and every one is documentation.
func DocsOnly(paths []string) bool {
	return len(paths) > 0 && !slices.ContainsFunc(paths, func(file string) bool { return !isDoc(file) })
}

func isDoc(file string) bool {
	name := path.Base(file)
	extension := strings.ToLower(path.Ext(name))
	switch {
	case isUnder(file, fixtureFolders):
		return false
	case slices.Contains(markupExtensions, extension), isNotice(name):
		return true
	case extension == ".txt" && slices.ContainsFunc(dataFileNames, func(word string) bool { return strings.Contains(strings.ToLower(file), word) }):
		return false
	}
	return slices.Contains(docAssets, extension) && isUnder(file, docFolders)
}

// isNotice asks for capitals, since bin/changelog is a program and news.txt
// may be data.
func isNotice(name string) bool {
	stem := strings.TrimSuffix(name, ".txt")
	word, _, _ := strings.Cut(stem, "-")
	return slices.Contains(noticeNames, strings.ToLower(word)) && word == strings.ToUpper(word) && strings.Trim(path.Ext(stem), ".0123456789") == ""
}

func isUnder(file string, folders []string) bool {
	return slices.ContainsFunc(strings.Split(strings.ToLower(path.Dir(file)), "/"), func(folder string) bool { return slices.Contains(folders, folder) })
}
