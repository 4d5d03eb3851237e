package planning

import (
	"slices"
	"strings"
	"unicode"

	"kelix/markdown/lazy"
)

// revert is what a commit message says that it undoes.
type revert struct {
	subject string // of the original commit, however often it was reverted
	hash    string
	count   int // below zero, the original is put back
}

var (
	revertSubject     = lazy.Regexp(`^(Revert|Reapply) "(.*)"(?: \(#\d+\))?$`)
	revertHash        = lazy.Regexp(`\bThis reverts commit ([0-9a-f]{7,64})\b(?: \((.*), [\d-]+\))?`)
	pullRequestNumber = lazy.Regexp(` \(#\d+\)$`)
)

func mentionsRevert(line string) bool {
	return revertSubject().MatchString(line) || revertHash().MatchString(line)
}

// parseReverts finds the reverts in a message. A squashed message may hold
// several, in either order, so those of one subject are added up.
func parseReverts(lines []string) []revert {
	var found []revert
	for _, line := range lines {
		if strings.HasPrefix(line, "Re") && revertSubject().MatchString(line) {
			subject, sign := originalSubject(line)
			found = append(found, revert{subject: subject, count: -sign})
		} else if strings.Contains(line, "This reverts") {
			found = withHashes(found, line)
		}
	}
	var net []revert
	for _, r := range found {
		i := slices.IndexFunc(net, func(other revert) bool { return r.subject != "" && other.subject == r.subject })
		if i < 0 {
			net = append(net, r)
		} else {
			net[i].count, net[i].hash = net[i].count+r.count, ""
		}
	}
	return slices.DeleteFunc(net, func(r revert) bool { return r.count == 0 })
}

func withHashes(found []revert, line string) []revert {
	for _, m := range revertHash().FindAllStringSubmatch(line, -1) {
		if last := len(found) - 1; last >= 0 && found[last].hash == "" {
			found[last].hash = m[1]
			continue
		}
		subject, sign := originalSubject(m[2])
		found = append(found, revert{subject: subject, hash: m[1], count: sign})
	}
	return found
}

// originalSubject returns the original subject inside any number of reverts, with 1 if
// a commit of this subject applies the original and -1 if it undoes it.
func originalSubject(subject string) (original string, sign int) {
	sign = 1
	for m := revertSubject().FindStringSubmatch(subject); m != nil; m = revertSubject().FindStringSubmatch(subject) {
		if subject = m[2]; m[1] == "Revert" {
			sign = -sign
		}
	}
	return plainSubject(subject), sign
}

// plainSubject drops the number that a forge appends when it squashes.
func plainSubject(subject string) string {
	if !strings.HasSuffix(subject, ")") {
		return subject
	}
	return pullRequestNumber().ReplaceAllString(subject, "")
}

// titleFingerprints returns the fingerprints of the titles that a subject may
// have been made from: a template puts a few words before and after one.
func titleFingerprints(subject string) map[string]bool {
	const mostCuts = 16
	cuts := []int{0}
	inWord := false
	for i, r := range subject {
		isWord := unicode.IsLetter(r) || unicode.IsDigit(r)
		if i > 0 && (!isWord || !inWord) {
			cuts = append(cuts, i)
		}
		inWord = isWord
	}
	cuts = append(cuts, len(subject))
	fingerprints := map[string]bool{}
	for _, from := range cuts[:min(mostCuts, len(cuts))] {
		for _, to := range cuts[max(0, len(cuts)-mostCuts):] {
			if from < to {
				fingerprints[Fingerprint(subject[from:to])] = true
			}
		}
	}
	return fingerprints
}
