package sandbox

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"kelix/loop/event"
	"kelix/loop/site"
)

// probeScript prints, for each path, 0 if it cannot be opened, 1 if it can be read and 2 if it can be written.
// It reads nothing, and changes no file but its own.
const probeScript = `for path; do
	if [ -d "$path" ]; then file=$path/.kelix-probe; else file=$path; fi
	if [ -f "$path" -o -d "$path" ] && (: >> "$file"); then echo 2; [ "$file" = "$path" ] || PATH=$PATH:/bin:/usr/bin rm -f "$file"
	elif [ -e "$path" ] && { [ ! -f "$path" -a ! -d "$path" ] || (: < "$path"); }; then echo 1
	else echo 0; fi
done 2> /dev/null`

// probe tries paths from inside, as a check would, and prints a line for each finding. A warning starts with site.ProbeWarning.
func (s *Shell) probe(ctx context.Context, command site.Command) (site.Exit, error) {
	command.Step = event.Check
	p := s.policyFor(command, "/bin/sh")
	open := []string{s.temp()}
	for _, path := range p.paths() {
		if p.rules[path] != hidden && path != p.temp {
			open = append(open, p.withoutHidden(path)...)
		}
	}
	private := slices.Clone(s.place.Samples)
	for _, name := range privateFiles {
		private = append(private, filepath.Join(s.host.home, name))
	}
	private = slices.DeleteFunc(private, func(path string) bool { return !s.host.exists(path) })
	report, paths := command.Output, slices.Concat(open, private)
	var answers bytes.Buffer
	command.Args, command.Output = slices.Concat([]string{"/bin/sh", "-c", probeScript, "sh"}, paths), &answers
	exit, err := s.runUnder(ctx, p, nil, command)
	found := strings.Fields(answers.String())
	if err != nil || !exit.OK() || len(found) != len(paths) {
		fmt.Fprint(report, answers.String())
		exit.Code = max(exit.Code, 1)
		return exit, err
	}
	say := func(label, answer string, from, to int) {
		var names []string
		for i := from; i < to; i++ {
			if found[i] == answer {
				names = append(names, s.host.shorten(paths[i]))
				if i == 0 {
					names[len(names)-1] += " (emptied after each command)"
				}
			}
		}
		if len(names) > 0 {
			fmt.Fprintln(report, label, strings.Join(names, ", "))
		}
	}
	fmt.Fprintln(report, s.describe(p))
	say("can write", "2", 0, len(open))
	say("can read", "1", 0, len(open))
	say("cannot read or write", "0", len(open), len(paths))
	say(site.ProbeWarning+"should be able to read, but cannot:", "0", 0, len(open))
	say(site.ProbeWarning+"can read your", "1", len(open), len(paths))
	say(site.ProbeWarning+"can write, and so have code run outside the sandbox, in your", "2", len(open), len(paths))
	for _, warning := range s.warnings() {
		fmt.Fprintln(report, site.ProbeWarning+warning)
	}
	return exit, s.place.Tidy()
}

func (s *Shell) describe(p policy) string {
	text := fmt.Sprintf("%s, with %s; checks have the network", s.settings.Mode, s.mechanism.name)
	if p.isOffline {
		text = fmt.Sprintf("%s, with %s; checks have no network", s.settings.Mode, s.mechanism.name)
	}
	if len(s.secrets) > 0 {
		text += ", and do not get " + strings.Join(s.secrets, ", ")
	}
	return text
}

func (s *Shell) warnings() (warnings []string) {
	for _, name := range slices.Concat(s.settings.Read, s.settings.Write) {
		if resolved, _ := s.policy.clone().resolve(s.host.expand(name)); resolved == "" {
			warnings = append(warnings, "[sandbox] names "+name+", which is not there, or is a link that an agent may have made")
		}
	}
	if len(s.mechanism.gaps) > 0 {
		warnings = append(warnings, "with "+s.mechanism.name+", a process can still "+strings.Join(s.mechanism.gaps, "; "))
	}
	return warnings
}
