package importer

import (
	"slices"
	"strings"

	"kelix/markdown"
	"kelix/markdown/lazy"
)

var (
	arrow = lazy.Regexp(`[─=-]*(?:→|⟶|➜|⇒|▶|►|[─=-]>)`)
	// The first group is a word after which the later task comes.
	relation  = lazy.Regexp(`(?i)\b(?:blocked by|depends? (?:up)?on|requires?|needs?|after|(blocks?|before|precedes?|enables?|unblocks?))\b|←`)
	clauseEnd = lazy.Regexp(`;|\.\s`)
	negation  = lazy.Regexp(`(?i)\b(?:not|no|never)\b|n't\b`)
	sideNote  = lazy.Regexp(`\([^()]*\p{Ll}{2}[^()]*\)|(?i)\b(?:parallel (?:with|to)|independent|but|while|except)\b.*`)
	blocks    = lazy.Regexp(`(?im)^[\s*_-]*blocks[*_]*:(.*)$`)
)

// orderRule says that some tasks come before others.
type orderRule struct{ earlier, later []string }

// readOrder reads what is said of the order outside the tasks, as in "T008
// blocks T009, T015" and "T003 → T016", and names what it cannot read.
func (s *Source) readOrder(doc markdown.Document, taken []checkbox) {
	own, byKey, rank := map[int]bool{}, map[string]*task{}, map[string]int{}
	for _, b := range taken {
		for n := range len(b.Body) + 1 {
			own[b.Line.Number+n] = true
		}
	}
	var steps []orderRule
	for i, t := range slices.Backward(s.tasks) {
		byKey[looseKey(t.key)], rank[looseKey(t.key)] = t, i
		for _, m := range blocks().FindAllStringSubmatch(t.notes, -1) {
			steps = append(steps, orderRule{[]string{t.key}, taskIDs(m[1])})
		}
	}
	var unread []string
	rows := tableOrderRules(doc)
	for _, line := range doc.Lines {
		if own[line.Number] || line.Kind == markdown.Comment || markdown.IsCheckbox(line.Text) {
			continue
		}
		if listed := rows[line.Number]; len(listed.later) > 0 {
			steps = append(steps, listed)
			continue
		}
		for _, clause := range clauseEnd().Split(line.Text, -1) {
			found := readOrderRules(clause, rank)
			if steps = append(steps, found...); len(found) == 0 && mentionsOrder(clause, headingAbove(doc, line.Number)) {
				unread = append(unread, excerpt(strings.TrimLeft(clause, "-* ")))
			}
		}
	}
	for _, each := range steps {
		for _, key := range each.later {
			if t := byKey[looseKey(key)]; t != nil {
				t.deps = append(t.deps, slices.DeleteFunc(slices.Clone(each.earlier), func(dep string) bool { return dep == key })...)
			}
		}
	}
	s.warnings.addAbout(unread, "not understood as dependencies, so add any that matter")
}

func taskIDs(text string) []string {
	return references(taskRange(), sideNote().ReplaceAllString(text, ""))
}

func mentionsOrder(clause, heading string) bool {
	ids, relates := len(references(taskRange(), clause)), relation().MatchString(clause) || arrow().MatchString(clause)
	if !orderTitle().MatchString(heading) {
		return relates && ids > 1
	}
	return relates && ids > 0 || ids > 1 && !strings.Contains(strings.ToLower(clause), "parallel")
}

// readOrderRules returns nothing for a clause that could be read in two ways.
func readOrderRules(clause string, rank map[string]int) []orderRule {
	words := relation().FindAllStringSubmatchIndex(clause, -1)
	if parts := arrow().Split(clause, -1); len(parts) > 1 && len(words) == 0 {
		return readChain(parts, rank)
	}
	if len(words) != 1 || negation().MatchString(clause[:words[0][0]]) {
		return nil
	}
	left, right := clause[:words[0][0]], clause[words[0][1]:]
	found := orderRule{later: taskIDs(left), earlier: taskIDs(right)}
	if len(found.earlier) == 0 || len(found.later) == 0 || len(arrow().FindAllString(clause, -1)) > 1 {
		return nil
	}
	if words[0][2] >= 0 {
		found.earlier, found.later = found.later, found.earlier
	}
	return []orderRule{found}
}

// readChain refuses an arrow that points back up the file, since some writers
// draw one from a task to what it needs.
func readChain(parts []string, rank map[string]int) []orderRule {
	var steps []orderRule
	var earlier []string
	for _, part := range parts {
		later := taskIDs(part)
		if len(later) == 0 {
			continue
		}
		if len(earlier) > 0 {
			if at, ok := rank[looseKey(later[0])]; ok && at < rank[looseKey(earlier[0])] {
				return nil
			}
			steps = append(steps, orderRule{earlier, later})
		}
		earlier = later
	}
	return steps
}
