package main

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	fencedCode   = regexp.MustCompile("(?ms)^ *```.*?^ *```$")
	linkTarget   = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	headingText  = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchors = regexp.MustCompile(`[^\pL\pN _-]`)
)

// TestManualLinks follows every relative link of the README and the manual, and
// holds the index to the pages that there are.
func TestManualLinks(t *testing.T) {
	const index = "../../docs/README.md"
	pages, err := filepath.Glob("../../docs/*/*.md")
	must(t, err)
	unlisted := slices.Clone(pages)
	for _, page := range append(pages, index, "../../README.md") {
		for _, match := range linkTarget.FindAllStringSubmatch(proseOf(t, page), -1) {
			link, err := url.Parse(match[1])
			must(t, err)
			if link.IsAbs() {
				continue
			}
			target := page
			if link.Path != "" {
				target = filepath.Join(filepath.Dir(page), link.Path)
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s links to %s, which does not exist", page, link)
			} else if link.Fragment != "" && !slices.Contains(anchorsOf(t, target), link.Fragment) {
				t.Errorf("%s links to %s, which is no heading there", page, link)
			}
			if page == index {
				unlisted = slices.DeleteFunc(unlisted, func(other string) bool { return other == target })
			}
		}
	}
	if len(pages) == 0 || len(unlisted) > 0 {
		t.Errorf("of %d pages, %s does not list %q", len(pages), index, unlisted)
	}
}

func proseOf(t *testing.T, page string) string {
	text, err := os.ReadFile(page)
	must(t, err)
	return fencedCode.ReplaceAllString(string(text), "")
}

// anchorsOf names a page's headings as GitHub does.
func anchorsOf(t *testing.T, page string) (anchors []string) {
	seen := map[string]int{}
	for _, heading := range headingText.FindAllStringSubmatch(proseOf(t, page), -1) {
		anchor := strings.ReplaceAll(notInAnchors.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-")
		if seen[anchor]++; seen[anchor] > 1 {
			anchor = fmt.Sprint(anchor, "-", seen[anchor]-1)
		}
		anchors = append(anchors, anchor)
	}
	return anchors
}
