package main

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"kelix/internal/forge"
	"kelix/internal/forge/standin"
)

// hostScript makes the project's first commit the forge's main, with $1 added to its config.
const hostScript = `printf '%s\n' "$1" >> .kelix/kelix.toml; git add -A; git commit -q --amend --no-edit
git remote add origin "$OUT/origin.git"; git push -qu origin main`

func startForge(tb testing.TB, kind, out string, keys ...string) (host *standin.Forge, config string) {
	host, err := standin.Start(kind, out+"/origin.git")
	must(tb, err)
	tb.Cleanup(host.Stop)
	return host, fmt.Sprintf("[forge]\nkind = %q\nurl = %q\nrepo = %q\n%s", kind, host.URL, standin.Repo, strings.Join(keys, "\n"))
}

// storyForge is a story's stand-in.
type storyForge struct {
	*standin.Forge
	ts     *testscript.TestScript
	before standin.Calls
	refs   string
}

// forge start KIND [KEY...] hosts the project on a stand-in, with main protected. The other
// verbs do what people and CI do there, or print what they would see.
func forgeCommand(ts *testscript.TestScript, _ bool, args []string) {
	host := ts.Value(storyForgeKey{}).(*storyForge)
	if args[0] == "start" {
		var config string
		host.Forge, config = startForge(ts.Value(storyTest{}).(testing.TB), args[1], ts.Getenv("OUT"), args[2:]...)
		host.ts = ts
		ts.Setenv("KELIX_FORGE_TOKEN", standin.Token)
		ts.Check(ts.Exec("sh", "-ec", hostScript, "sh", config))
		ts.Check(host.Protect(standin.Rules{Branch: "main"}))
		return
	}
	number := 0
	if len(args) > 1 {
		number, _ = strconv.Atoi(args[1]) // some verbs take none
	}
	if slices.Contains(strings.Fields("requests body commits answers traffic isopen"), args[0]) {
		host.show(args[0], number)
	} else {
		ts.Check(host.act(args[0], number, append(args[1:], "", "", "")))
	}
}

type storyForgeKey struct{}

func (f *storyForge) act(verb string, number int, args []string) error {
	text := func(i int) string { return strings.ReplaceAll(args[i], `\n`, "\n") }
	switch verb {
	case "merge": // N METHOD [MESSAGE]
		return f.Merge(number, standin.Method(args[1]), text(2))
	case "close":
		return f.Close(number)
	case "reopen":
		return f.Reopen(number)
	case "comment": // N BY TEXT
		return f.Comment(number, args[1], text(2))
	case "changes", "approve": // N BY TEXT [FILE LINE TEXT]
		var lines []standin.Line
		if line, _ := strconv.Atoi(args[4]); line > 0 {
			lines = append(lines, standin.Line{File: args[3], Number: line, Text: args[5]})
		}
		return f.Review(number, args[1], map[string]forge.Verdict{"changes": forge.WantsChanges, "approve": forge.Approves}[verb], text(2), lines...)
	case "job": // N NAME STATE [OUTPUT]
		return f.SetJob(number, args[1], forge.JobState(args[2]), args[3])
	case "edit": // N TEXT, which goes before the body
		return f.Edit(number, f.request(number).Title, text(1)+"\n"+f.request(number).Body)
	case "draft":
		return f.SetDraft(number, args[1] == "yes")
	case "issue": // BY TITLE BODY
		f.OpenIssue(args[0], args[1], text(2))
	case "label": // N BY
		return f.Label(number, args[1], "kelix")
	case "approvals":
		return f.Protect(standin.Rules{Branch: "main", Approvals: number})
	case "outage":
		f.SetOutage(map[string]standin.Outage{"none": standin.Up, "down": standin.Down, "limited": standin.Limited, "token": standin.Unauthorized, "replies": standin.LosesReplies}[args[0]])
	case "push": // N or main, SCRIPT
		branch := "main"
		if number > 0 {
			branch = f.request(number).Branch
		}
		return f.ts.Exec("sh", "-ec", `rm -rf "$OUT/mate"; git clone -qb "$1" "$OUT/origin.git" "$OUT/mate"; cd "$OUT/mate"
			git config user.name Mate; git config user.email mate@example.com
			`+args[1]+`; git add -A; git diff --cached --quiet || git commit -qm "by hand"; STANDIN_USER=own git push -q`, "sh", branch)
	case "clone": // NAME
		return f.ts.Exec("sh", "-ec", `git clone -q "$OUT/origin.git" "$OUT/$1"; cd "$OUT/$1"; git config user.name Other; git config user.email other@example.com`, "sh", args[0])
	default:
		return fmt.Errorf("no verb %s", verb)
	}
	return nil
}

func (f *storyForge) show(verb string, number int) {
	out := f.ts.Stdout()
	switch verb {
	case "requests": // each with its state, its title and the files that it changes
		requests, err := f.Requests()
		f.ts.Check(err)
		for _, r := range requests {
			fmt.Fprint(out, r.Number, " ", r.State, " ", r.Title)
			if r.State == forge.Open {
				files := strings.Fields(f.git("diff", "--name-only", "main..."+r.Branch))
				fmt.Fprint(out, " ", slices.DeleteFunc(files, func(file string) bool { return strings.HasPrefix(file, ".kelix/receipts/") }))
			}
			fmt.Fprintln(out)
		}
	case "body":
		fmt.Fprintln(out, f.request(number).Body)
	case "commits": // their subjects, newest first, and then the whole change
		fmt.Fprint(out, f.git("log", "--format=* %s", "main.."+f.request(number).Branch), f.git("diff", "main..."+f.request(number).Branch))
	case "answers":
		comments, err := f.Comments(number)
		f.ts.Check(err)
		for _, comment := range comments {
			if comment.Author == standin.Bot {
				fmt.Fprintln(out, "answer:", strings.Join(strings.Fields(comment.Text), " "))
			}
		}
	case "traffic": // since it was last asked for
		now, refs := f.Calls(), f.git("for-each-ref")
		fmt.Fprint(out, "reads=", now.Reads-f.before.Reads, " writes=", now.Writes-f.before.Writes, " pushed=", refs != f.refs, "\n")
		f.before, f.refs = now, refs
	case "isopen":
		fmt.Fprintln(out, f.IsIssueOpen(number))
	}
}

func (f *storyForge) request(number int) forge.Request {
	requests, err := f.Requests()
	f.ts.Check(err)
	i := slices.IndexFunc(requests, func(r forge.Request) bool { return r.Number == number })
	if i < 0 {
		f.ts.Fatalf("there is no request %d", number)
	}
	return requests[i]
}

func (f *storyForge) git(args ...string) string {
	out, err := hostedGit(f.Forge, args...)
	f.ts.Check(err)
	return out
}

func hostedGit(host *standin.Forge, args ...string) (string, error) {
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Env = host.Dir, []string{"GIT_CONFIG_NOSYSTEM=1", "PATH=" + os.Getenv("PATH")}
	out, err := cmd.Output()
	return string(out), err
}
