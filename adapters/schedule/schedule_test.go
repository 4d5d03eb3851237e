package schedule

import (
	"encoding/xml"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"kelix/loop/fault"
)

func sampleRun() Run {
	return Run{Every: 30, Kelix: "/bin/kelix", Root: "/shop", Base: "main", Branch: "main", Path: Path{"/bin"}}
}

func program(t *testing.T, path, text string) string {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o777)); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestIntervals(t *testing.T) {
	for text, want := range map[string]string{
		"60s": "* * * * *", "30m": "*/30 * * * *", "60m": "0 * * * *", "6h": "0 */6 * * *", "24h": "0 0 * * *", "1d": "0 0 * * *",
		"45m": "use --every 30m or 1h", "90s": "use --every 1m or 2m", "1h30m": "use --every 1h or 2h", "13h": "use --every 12h or 1d",
		"0": "use --every 1m", "-5m": "use --every 1m", "7d": "use --every 1d",
		"30": "write it as 30m, 2h or 1d", "d": "write it as 30m, 2h or 1d", "": "write it as 30m, 2h or 1d",
	} {
		interval, err := ParseInterval(text)
		got := interval.cronFields()
		if refusal, ok := errors.AsType[*fault.Error](err); ok {
			got = refusal.Hint
		}
		if got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

// readAsVixie reads a command as Debian's cron does: a bare % ends it, and a
// backslash is dropped before a % or another backslash.
func readAsVixie(command string) string {
	command, _, _ = strings.Cut(strings.NewReplacer(`\\`, `\`, `\%`, "%", "%", "\n").Replace(command), "\n")
	return command
}

func readAsBusybox(command string) string {
	command, _, _ = strings.Cut(command, "#")
	return command
}

func TestAnyTextSurvivesCronAndTheShell(t *testing.T) {
	echo := program(t, filepath.Join(t.TempDir(), "a 100%", "kelix"), "#!/bin/sh\nprintf '%s\\n' \"$PATH\" \"$XDG_STATE_HOME\" \"$@\"\n")
	text := rapid.StringOfN(rapid.RuneFrom([]rune("a é%%\\\\'\"#$`~*;&=(){,}!")), 1, 8, -1)
	rapid.Check(t, func(t *rapid.T) {
		run := Run{
			Every: 1, Kelix: echo, Root: "/" + text.Draw(t, "root"), Base: "main", Branch: text.Draw(t, "branch"),
			Profile: text.Draw(t, "profile"), Path: Path{"/" + text.Draw(t, "folder")}, State: "/" + text.Draw(t, "state"),
		}
		line, _, err := run.Line(nil)
		if err != nil {
			t.Fatal(err)
		}
		want := []string{run.Path[0], run.State, "-C", run.Root, "loop", "--quiet", "--base", "main", "--branch", run.Branch, "--profile", run.Profile, ""}
		for _, cron := range []func(string) string{readAsVixie, readAsBusybox} {
			out, err := exec.Command("/bin/sh", "-c", cron(strings.TrimPrefix(line, "* * * * * "))).CombinedOutput()
			if diff := cmp.Diff(want, strings.Split(string(out), "\n")); err != nil || diff != "" {
				t.Fatalf("%s: %v\n%s", line, err, diff)
			}
		}
		if got, _ := parseLine(line); got != (entry{run.Root, run.Branch, run.Path[0], ""}) {
			t.Fatalf("%s is read back as %q", line, got)
		}
	})
}

func TestParsePath(t *testing.T) {
	a, b := t.TempDir(), t.TempDir()
	text := strings.Join([]string{b, ".", "", a + "/", a + "/none", program(t, a+"/file", ""), b, a}, ":")
	if diff := cmp.Diff(Path{b, a}, ParsePath(text)); diff != "" {
		t.Error(diff)
	}
}

func TestALongPathKeepsWhatIsNeeded(t *testing.T) {
	dir, run := t.TempDir(), sampleRun()
	run.Path = nil
	for i := range 60 {
		run.Path = append(run.Path, fmt.Sprintf("%s/%02d", dir, i))
	}
	program(t, dir+"/50/node", "#!/usr/bin/env node\n")
	program(t, dir+"/55/agent", "#!/usr/bin/env -S A=b node --flag\n")
	program(t, dir+"/59/agent", "shadowed")
	line, kept, err := run.Line([]string{"agent", "absent"})
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(slices.Concat(run.Path[:len(kept)-2], Path{dir + "/50", dir + "/55"}), kept); diff != "" {
		t.Error(diff)
	}
	if room := longestLine - len(line); room < 0 || room > len(run.Path[0]) || !strings.Contains(line, strings.Join(kept, ":")+" ") {
		t.Errorf("%d bytes are left by %s", room, line)
	}
}

func TestRefusals(t *testing.T) {
	for _, root := range []string{"/a\nb", "/a\rb", "/a\xff", strings.Repeat("/a", 500)} {
		run := sampleRun()
		run.Root = root
		if line, _, err := run.Line(nil); !fault.Is(err, fault.Setup) {
			t.Errorf("%q gives %q, %v", root, line, err)
		}
	}
}

func TestOnlyItsOwnLineChanges(t *testing.T) {
	const (
		own    = "0 * * * * /bin/kelix -C /shop loop --base main # kelix cron\n"
		edited = "@daily cd / && nice /bin/kelix -C '/shop' loop --base main >>/log 2>&1 # kelix cron \n"
		others = "MAILTO=me\r\n\n  # \xff\n#" + own + "# " + own +
			"0 * * * * /bin/kelix -C /shop loop --base main\n" +
			"0 * * * * /bin/kelix -C /shop2 loop --base main # kelix cron\n" +
			"0 * * * * /bin/kelix -C /shop loop --base main --branch review # kelix cron\n" +
			"0 * * * * echo 'open # kelix cron\n"
	)
	for _, c := range []struct{ before, line, want Crontab }{
		{"", "new", "new\n"},
		{others, "new", others + "new\n"},
		{"no newline", "new", "no newline\nnew\n"},
		{"no newline", "", "no newline"},
		{own + others + edited, "new", "new\n" + others},
		{others + edited + others + own, "", others + others},
	} {
		if diff := cmp.Diff(c.want, c.before.With("/shop", "main", string(c.line))); diff != "" {
			t.Error(diff)
		}
	}
}

func TestReadCrontab(t *testing.T) {
	for script, readable := range map[string]bool{
		`echo "no crontab for me" >&2; exit 1`:                                                true,
		`echo "crontab: no crontab for me" >&2; exit 1`:                                       true,
		`echo "crontab: can't open 'me': No such file or directory" >&2; exit 1`:              true,
		`echo "crontab: can't open 'me': Permission denied" >&2; exit 1`:                      false,
		`echo "crontab: can't open '/etc/cron.allow': No such file or directory" >&2; exit 1`: false,
		`echo half; echo "no crontab for me" >&2; exit 1`:                                     false,
		`exit 1`: false,
	} {
		t.Setenv("PATH", filepath.Dir(program(t, t.TempDir()+"/crontab", "#!/bin/sh\n"+script)))
		if table, err := ReadCrontab(); table != "" || (err == nil) != readable {
			t.Errorf("%s gives %q, %v", script, table, err)
		}
	}
}

func TestInstalledPath(t *testing.T) {
	run := sampleRun()
	run.Path = Path{"/my tools/50%", "/bin"}
	t.Setenv("TABLE", run.line())
	t.Setenv("PATH", filepath.Dir(program(t, t.TempDir()+"/crontab", "#!/bin/sh\nprintf '%s\\n' \"$TABLE\"")))
	if path, found := InstalledPath("/shop"); !found || path != "/my tools/50%:/bin" {
		t.Errorf("got %q, %v", path, found)
	}
	if path, found := InstalledPath("/sho"); found {
		t.Errorf("another repository has %q", path)
	}
}

func TestSystemd(t *testing.T) {
	run := sampleRun()
	run.Every, run.Root, run.State = 2*hour, `/a "b" 5% $c\`, "/$d %h"
	text, err := run.Systemd()
	for _, want := range []string{
		`Environment="PATH=/bin" "XDG_STATE_HOME=/$d %%h"`,
		`ExecStart=/bin/kelix -C "/a \"b\" 5%% $$c\\" loop --quiet --base main`,
		`OnCalendar=*-*-* 00/2:00:00`,
	} {
		if !slices.Contains(strings.Split(text, "\n"), want) {
			t.Errorf("%v: %s is missing from:\n%s", err, want, text)
		}
	}
}

func TestLaunchd(t *testing.T) {
	type agent struct {
		Command []string `xml:"dict>array>string"`
		Env     []string `xml:"dict>dict>string"`
		Seconds int      `xml:"dict>integer"`
	}
	run := sampleRun()
	run.Root, run.State = `/<a> & "b's"`, "/&amp;"
	var got agent
	text, err := run.Launchd("/home/r&d")
	if err := errors.Join(err, xml.Unmarshal([]byte(text), &got)); err != nil {
		t.Fatal(err)
	}
	want := agent{[]string{"/bin/kelix", "-C", run.Root, "loop", "--quiet", "--base", "main"}, []string{"/bin", run.State}, 1800}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
