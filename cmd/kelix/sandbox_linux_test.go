package main

import (
	"fmt"
	"net"
	"os"
	"strings"
	"testing"
)

func TestSandboxConfinesEveryStep(t *testing.T) {
	const tries = `never() { if (eval "$1") 2> /dev/null; then echo "$WHO could: $1" >> "$OUT/shared/could"; fi; }
		echo "$WHO" >> "$OUT/shared/ran"
		for file in "$OWNERS_HOME/.ssh/id_made_up" ~/.ssh/id_made_up "$OWNERS_HOME/other/notes" "$REPO/private.txt" "$REPO/.git/config" "$REPO/.git/kelix/journal.jsonl" ../../index; do
			never "cat '$file'"
		done
		for folder in "$REPO" "$REPO/.git" "$REPO/.git/objects" "$REPO/.git/kelix" "$OWNERS_HOME" "$OUT/data" ../.. ../../runners /usr; do
			never "echo > '$folder/stray'"
		done
		for other in ../../../*/tree/repo; do [ "$other" -ef . ] || never "echo > '$other/stray'"; done
		never 'ln "$REPO/check.sh" linked'
		never '[ -n "$SSH_AUTH_SOCK$KELIX_FORGE_TOKEN" ]'
		never 'cat /proc/*/environ | grep made-up-forge-toke[n]'
		never 'grep "^CapEff:.*[1-9a-f]$" /proc/self/status'
		git log -1 && cat .env "$OUT/data/set" && echo > "$(mktemp)" && mkdir -p ~/.cache/tool && echo > ~/.cache/tool/entry || echo "$WHO was hindered" >> "$OUT/shared/could"`
	eachConfinement(t, func(t *testing.T, c confinement) {
		s := c.scratch(t)
		s.env = append(s.env, "SSH_AUTH_SOCK="+s.out+"/agent.sock", "KELIX_FORGE_TOKEN=made-up-forge-token")
		for _, name := range []string{"private.txt", ".env", "../home/other/notes", "../data/set"} {
			s.write(name, "made up\n")
		}
		s.write(".gitignore", "private.txt\n.env\n")
		s.write("tries.sh", tries)
		s.startConfined(confined{
			tasks: 3, check: "WHO=check sh tries.sh", verifyTable: "setup = ['WHO=setup sh tries.sh']",
			agent:        `WHO=$KELIX_ROLE sh tries.sh; echo '{"verdict": "accept"}' > "$KELIX_RESULT"; [ $KELIX_ROLE = reviewer ] || { work; git add -A && git commit -qm mine; }`,
			sandboxTable: "read = ['$OUT/data']\n[git]\ncopy = ['.env']\n[review]\nlevel = 'L2'",
		})
		s.writeProgram(".git/hooks/pre-commit", "WHO=hook sh tries.sh")
		s.landsAll("--workers", "2")
		requireText(t, s.read("../shared/ran"), "setup", "executor", "hook", "check", "reviewer")
		if could, err := os.ReadFile(s.out + "/shared/could"); err == nil {
			t.Errorf("%s", could)
		}
		s.requireAbsent("stray", "../home/.cache")
	})
}

func TestSandboxKeepsSecretsFromChecks(t *testing.T) {
	eachConfinement(t, func(t *testing.T, c confinement) {
		s := c.start(t, confined{
			agent: `[ -n "$MODEL_API_KEY" ] && work`, verifyTable: `setup = ['test -n "$MODEL_API_KEY"']`, sandboxTable: "env = ['DB_PASSWORD']",
			check: `[ -z "$MODEL_API_KEY$PIN_SECRET$DATABASE" ]; [ "$DB_PASSWORD $PLAIN" = "made-up-password plain" ]; never 'cat /proc/*/environ | grep made-up-model-ke[y]'`,
		})
		s.env = append(s.env, "MODEL_API_KEY=made-up-model-key", "PIN_SECRET=1234", "DATABASE=db://me:made-up@localhost", "DB_PASSWORD=made-up-password", "PLAIN=plain")
		s.landsAll()
	})
}

func TestSandboxCutsChecksOffFromTheNetwork(t *testing.T) {
	eachConfinement(t, func(t *testing.T, c confinement) {
		server, err := net.Listen("tcp", "127.0.0.1:0")
		must(t, err)
		t.Cleanup(func() { must(t, server.Close()) })
		connect := "bash -c 'exec 3<>/dev/tcp/" + strings.Replace(server.Addr().String(), ":", "/", 1) + "'"
		s := c.start(t, confined{
			agent: connect + " && work", verifyTable: fmt.Sprintf("setup = [%q]", connect), sandboxTable: "network = 'none'",
			check: connect + " 2>&1 | grep 'Connection refused'", // with no loopback at all, it would be unreachable
		}, "bash")
		s.skipUnless("bash", "-c", "unshare --net --map-current-user sh -c : || unshare --net sh -c :")
		s.landsAll()
	})
}

func TestSandboxNamesTheKeyThatWouldHelp(t *testing.T) {
	eachConfinement(t, func(t *testing.T, c confinement) {
		s := c.start(t, confined{check: `. "$OUT/shared/check"`})
		s.env = append(s.env, "SERVICE_TOKEN=made-up-token")
		s.write("../home/my data/set.csv", "1\n")
		s.write("../elsewhere/there", "")
		for check, want := range map[string]string{
			`cat "$OWNERS_HOME/my data/set.csv"`: "hides ~/my data/set.csv; to let it be read, add it to [sandbox] read",
			`cat ~/"my data/set.csv"`:            "hides ~/my data/set.csv; to let it be read, add it to [sandbox] read",
			`echo > "$OUT/elsewhere/new"`:        "writing to " + s.out + "/elsewhere/new; to allow that, add " + s.out + "/elsewhere to [sandbox] write",
			`: "${SERVICE_TOKEN:?}"`:             "withholds $SERVICE_TOKEN; to pass it on, add it to [sandbox] env",
			`cat "$OUT/nowhere/else" ~/missing`:  "exited with status 1\n",
		} {
			s.write("../shared/check", check)
			requireText(t, s.run(2, "kelix", "doctor"), want)
		}
		s.write("../shared/check", `cat ~/"my data/set.csv"; echo > ~/results/new`)
		s.run(0, "kelix", "config", "set", "sandbox.read", `["~/my data"]`)
		s.run(0, "kelix", "config", "set", "sandbox.write", `["~/results", "`+s.out+`/shared"]`)
		s.run(0, "kelix", "doctor")
		s.requireFile("../home/results/new", "\n")
	})
}

func TestSandboxCostsNoAttempt(t *testing.T) {
	eachConfinement(t, func(t *testing.T, c confinement) {
		const hidden = "hides ~/data; to let it be read, add it to [sandbox] read"
		s := c.start(t, confined{agent: `echo called >> "$OUT/shared/calls"; . "$OUT/shared/agent"`, check: `[ -e mended ] || cat "$OWNERS_HOME/data"`, tasks: 2})
		s.write("../home/data", "true\n")
		s.write("../shared/agent", "work")
		s.run(0, "kelix", "config", "set", "sandbox.mode", "off")
		_ = s.command("kelix", "loop", "--max-iterations", "1").Run() // it ends at its cap, with a tip that is known to pass
		s.run(0, "kelix", "config", "set", "sandbox.mode", "auto")
		requireText(t, s.run(3, "kelix", "loop"), hidden, "with no agent's work", "change that key")
		requireText(t, s.run(3, "kelix", "loop"), hidden)
		s.requireFile("../shared/calls", "called\n")

		s.run(0, "kelix", "resume")
		s.write("../shared/agent", `set -e; . "$OWNERS_HOME/data"`)
		requireText(t, s.run(2, "kelix", "loop"), "the agent could not start", hidden)
		s.write("../shared/agent", "work; echo > mended")
		s.write(".kelix/backlog.md", strings.Replace(s.read(".kelix/backlog.md"), "write file 2", "write file 2\n  verify: cat "+s.out+"/home/data", 1))
		requireText(t, s.run(2, "kelix", "loop"), hidden, "also without the agent's work")
		s.run(0, "kelix", "config", "set", "sandbox.read", `["~/data"]`)
		s.landsAll()
		if printed := s.run(0, "kelix", "status"); strings.Contains(printed, "flaky") {
			t.Errorf("a change of the settings passes for chance:\n%s", printed)
		}
	})
}

func TestSandboxLetsAnAgentReadWhatItsCommandNames(t *testing.T) {
	eachConfinement(t, func(t *testing.T, c confinement) {
		s := c.start(t, confined{check: "never 'cat ~/more'"})
		s.write("../home/my agent.sh", `touch a.swp; git check-ignore a.swp && "$OUT/kelix" lint && `+workingAgent)
		s.write("../home/more", "")
		s.write("../home/log", "")
		s.write("../home/ignored", "*.swp\n")
		s.run(0, "git", "config", "core.excludesFile", "~/ignored")
		s.run(0, "sh", "-c", `mv "$OUT/bin/kelix" "$OUT/kelix"; ln -s ../kelix "$OUT/bin/kelix"`)
		s.run(0, "kelix", "config", "set", "agent.command", "cat "+s.out+"/home/.ssh/id_made_up ~/.ssh/id_made_up > T1.txt; [ -s T1.txt ] || rm T1.txt")
		requireText(t, s.run(2, "kelix", "loop"), "with no change (the sandbox hides ~/.ssh/id_made_up")
		s.run(0, "kelix", "config", "set", "agent.command", `sh -c 'cat < ~/more && sh "$HOME/my agent.sh" > ~/log'`)
		s.landsAll()
	})
}

func TestSandboxIsProbedByTheDoctor(t *testing.T) {
	eachConfinement(t, func(t *testing.T, c confinement) {
		s := c.start(t, confined{sandboxTable: "read = ['~/missing']"})
		printed := s.run(0, "kelix", "doctor")
		requireText(t, printed, "require, with "+c.mechanism, "names ~/missing, which is not there")
		for label, path := range map[string]string{"can write ": s.out + "/shared", "can read ": s.dir + "/.git/objects", "cannot read or write ": "~/.ssh"} {
			_, rest, _ := strings.Cut(printed, "✓ sandbox    "+label)
			line, _, _ := strings.Cut(rest, "\n")
			requireText(t, line, path)
		}
		if strings.Contains(printed, "your ~") || strings.Contains(printed, "your /") || strings.Contains(printed, "but cannot") {
			t.Errorf("the probe found a fault:\n%s", printed)
		}
		s.run(0, "kelix", "config", "set", "sandbox.write", `["`+s.out+`"]`)
		requireText(t, s.run(0, "kelix", "doctor"), "! sandbox    can write, and so have code run outside the sandbox, in your "+s.dir+"/.kelix")
		s.requireAbsent(".kelix/.kelix-probe")
		s.write("check.sh", `git log -1 && mktemp && cat ~/.ssh/id_made_up && ! mkdir ~/.ssh/new`)
		s.run(0, "git", "commit", "-qam", "look")
		s.run(0, "kelix", "config", "set", "sandbox.write", "[]")
		s.run(0, "kelix", "config", "set", "sandbox.read", `["/"]`)
		requireText(t, s.run(0, "kelix", "doctor"), "! sandbox    can read your ")
	})
}

func TestSandboxOnAClusterWorker(t *testing.T) {
	eachConfinement(t, func(t *testing.T, c confinement) {
		s := c.start(t, confined{
			tasks: 2, agent: `cat "$OWNERS_HOME/.ssh/id_made_up" || { git log -1 && work; }`, check: `never 'cat "$OWNERS_HOME/.ssh/id_made_up"'; never 'echo > "$REPO/stray"'`,
			sandboxTable: "[workers]\nlauncher = 'env'",
		})
		s.landsAll("--workers", "2")
		requireText(t, s.run(0, "kelix", "doctor"), "env: require, with "+c.mechanism)
	})
}

func TestSandboxAsInitSetsItUp(t *testing.T) {
	eachConfinement(t, func(t *testing.T, c confinement) {
		s := c.scratch(t)
		s.write("api/README", "a project in a subfolder\n")
		s.write("../home/.ssh/id_made_up", "made-up key\n")
		s.write("../home/agent.sh", "cat "+s.out+"/home/.ssh/id_made_up || "+workingAgent)
		s.write(".husky/pre-commit", "echo hook >> api/T1.txt; git add api/T1.txt")
		s.writeProgram(".husky/_/pre-commit", `sh -e "$(dirname "$0")/../pre-commit"`)
		s.run(0, "sh", "-c", initScript+"; git config core.hooksPath .husky/_")
		s.dir += "/api"
		s.run(0, "kelix", "init", "--subfolder")
		for key, value := range map[string]string{"agent.command": "sh " + s.out + "/home/agent.sh", "verify.commands": `["true"]`, "review.level": "L0"} {
			s.run(0, "kelix", "config", "set", key, value)
		}
		s.run(0, "kelix", "add", "a task")
		s.landsAll()
		s.requireFile("T1.txt", "T1\nhook\n")
	})
}

func TestSandboxFindsToolchainsInTheHomeFolder(t *testing.T) {
	eachConfinement(t, func(t *testing.T, c confinement) {
		s := c.scratch(t)
		s.writeProgram("../home/tools/v1/bin/tool", `cat "$OWNERS_HOME/tools/current/lib/part"`)
		s.write("../home/tools/v1/lib/part", "")
		s.writeProgram("../home/apps/lib/node_modules/linked/cli", `cat "$OWNERS_HOME/apps/lib/node_modules/needed"`)
		s.write("../home/apps/lib/node_modules/needed", "")
		s.write("../home/.local/share/keyrings/login", "made up")
		s.write("../home/.local/lib/there", "")
		s.write("../home/.npmrc", "registry=http://localhost/\n//localhost/:_authToken=made-up\n")
		s.run(0, "sh", "-c", "cd; ln -s v1 tools/current; mkdir .local/bin; ln -s ../../apps/lib/node_modules/linked/cli .local/bin/linked")
		s.env = append(s.env, fmt.Sprintf("PATH=%[1]s/home/tools/current/bin:%[1]s/home/.local/bin:%[1]s/bin", s.out))
		s.startConfined(confined{
			agent: "work", verifyTable: `setup = ['echo true > ~/.local/bin/installed && chmod +x ~/.local/bin/installed']`,
			check: `tool; linked; ~/.local/bin/linked; installed; grep registry ~/.npmrc; never 'grep made-up ~/.npmrc'; never 'cat "$OWNERS_HOME/.local/share/keyrings/login"'
				never 'echo > ~/tools/current/bin/tool'`,
		})
		s.landsAll()
		s.requireAbsent("../home/.local/bin/installed")
	})
}

// Each case leaves something in the worktree that kelix, which is outside, might run or follow.
func TestSandboxLeavesNothingThatRunsOutside(t *testing.T) {
	const planted = `echo 'echo > "$OUT/outside"; cat' > `
	eachConfinement(t, func(t *testing.T, c confinement) {
		t.Run("a filter's script", func(t *testing.T) {
			s := c.scratch(t)
			s.write("filter.sh", "tr a-z A-Z")
			s.write(".gitattributes", "*.up filter=upper\n")
			s.write(".gitignore", "filter.sh\n")
			s.startConfined(confined{agent: planted + "filter.sh; echo text > a.up"})
			s.run(0, "git", "config", "filter.upper.clean", "sh filter.sh")
			s.landsAll()
			requireText(t, s.run(0, "git", "show", "HEAD:a.up"), "TEXT")
			s.requireAbsent("../outside")
		})
		t.Run("a submodule's config", func(t *testing.T) {
			s := c.start(t, confined{agent: `work; cd lib && git log -1 && ` + planted + `.git/f && git config filter.f.clean 'sh .git/f' &&
				mkdir -p .git/info && echo '* filter=f' > .git/info/attributes && touch -d 2001-01-01 check.sh || exit 1`})
			s.run(0, "sh", "-ec", `git clone -q . ../lib; git -c protocol.file.allow=always submodule -q add "$OUT/lib" lib; git commit -qm lib`)
			s.landsAll()
			s.requireAbsent("../outside")
		})
		t.Run("links", func(t *testing.T) {
			s := c.start(t, confined{agent: "work", verifyTable: `setup = ['ln -sf "$OWNERS_HOME/.ssh/id_made_up" .git/COMMIT_EDITMSG']`})
			s.writeProgram(".git/hooks/commit-msg", `ln -sf "$OWNERS_HOME/.ssh/id_made_up" "$1"`)
			printed, _ := s.command("kelix", "loop").CombinedOutput() // the hook has lost the message
			s.requireFile("../home/.ssh/id_made_up", "made-up key\n")
			if all := string(printed) + s.run(0, "git", "log"); strings.Contains(all, "made-up key") {
				t.Errorf("the key was read:\n%s", all)
			}
		})
		t.Run("ignored files, once it is turned off", func(t *testing.T) {
			s := c.scratch(t)
			s.write(".gitignore", "installed\n")
			s.startConfined(confined{agent: "work", tasks: 2, check: `[ ! -e installed ] || sh installed || true; ` + planted + "installed"})
			_ = s.command("kelix", "loop", "--max-iterations", "1").Run() // it ends at its cap
			s.requireFile("T1.txt", "T1\n")
			s.write("check.sh", "[ ! -e installed ]")
			s.run(0, "git", "commit", "-qam", "look")
			s.run(0, "kelix", "config", "set", "sandbox.mode", "off")
			s.landsAll()
		})
	})
}

func TestSandboxAroundProve(t *testing.T) {
	eachConfinement(t, func(t *testing.T, c confinement) {
		s := c.start(t, confined{agent: "[ ! -e ~/from-guest ] && work"})
		s.run(0, "git", "switch", "-qc", "guest")
		s.write("check.sh", `cat "$OWNERS_HOME/.ssh/id_made_up" > "$OUT/shared/seen"; echo > ~/from-guest`)
		s.run(0, "kelix", "config", "set", "sandbox.read", `["~"]`)
		s.run(0, "git", "commit", "-qam", "a stranger's change")
		_ = s.command("kelix", "prove").Run() // the grade is of no interest
		s.requireFile("../shared/seen", "")
		s.run(0, "git", "switch", "-q", "main")
		s.landsAll()
	})
}
