package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"kelix/adapters/chat/standin"
	forgestandin "kelix/internal/forge/standin"
)

func TestChat(t *testing.T) {
	t.Parallel()
	services := map[string]func(testing.TB) standin.Service{"telegram": standin.Telegram, "feishu": standin.Feishu}
	suite := map[string]func(*testing.T, *chatFixture){"commands": chatCommands, "restart": chatRestart, "access": chatAccess, "forge": chatForge}
	runInParallel(t, services, func(t *testing.T, service func(testing.TB) standin.Service) {
		runInParallel(t, suite, func(t *testing.T, test func(*testing.T, *chatFixture)) { test(t, newChatFixture(t, service(t))) })
	})
}

func chatCommands(t *testing.T, r *chatFixture) {
	talks := map[string]func(*testing.T){}
	for name, c := range conversations() {
		id := r.addUser()
		r.addSharedProject(name, c.roadmap, c.backlog, id)
		talks[name] = func(t *testing.T) {
			p := r.person(t, id, name)
			p.says("/use "+name, "current project is "+name)
			c.run(p)
		}
	}
	r.serve()
	runInParallel(t, talks, func(t *testing.T, talk func(*testing.T)) { talk(t) })
	for _, entry := range r.service.Env() {
		_, secret, _ := strings.Cut(entry, "=")
		if strings.Contains(r.read("environments"), secret) {
			t.Error("an agent has had the bot's secret")
		}
		// Root may read any process's environment.
		if os.Geteuid() != 0 && strings.Contains(r.read("peeked"), secret) {
			t.Error("an agent could read the bridge's environment")
		}
	}
}

func chatRestart(t *testing.T, r *chatFixture) {
	ann, bob := r.person(t, r.addUser(), "shop"), r.person(t, r.addUser(), "shop")
	r.addSharedProject("shop", "", "- [ ] T1: stuck | status: blocked\n", ann.id, bob.id)
	r.write("wait", "")
	r.serve()
	for _, p := range []*person{ann, bob} {
		p.gets("T1 is blocked")
		p.says("/use shop", "current project")
	}
	delivery := r.service.Say(ann.id, "/quick work slowly")
	progress := ann.gets("At work", "T2: attempt 1")
	r.service.Redeliver(delivery)
	bob.says("/quick another", "one at a time")
	ann.says("/progress", "shop · progress")

	r.stop(syscall.SIGKILL)
	r.serve()
	r.service.Redeliver(delivery)
	bob.says("/health", "one at a time")
	must(t, os.Remove(filepath.Join(r.out, "wait")))
	ann.gets("Landed 1 task")
	if ended := ann.cardsWith("Ended.", "T2: attempt 1"); len(ended) != 1 || ended[0].ID != progress.ID {
		t.Errorf("the progress card was not the one that ended: %v", ended)
	}

	// This run ends while no bridge is there.
	r.write("wait", "")
	ann.says("/quick again slowly", "At work")
	r.stop(syscall.SIGTERM)
	must(t, os.Remove(filepath.Join(r.out, "wait")))
	if !eventually(r.idle) {
		t.Fatal("the run has not ended")
	}
	r.serve()
	ann.gets("Landed 1 task")
	ann.requireCards(0, "one at a time")
	ann.requireCards(2, "Landed 1 task")
	bob.requireCards(1, "T1 is blocked", "/log")
	if tasks := ann.status().Tasks; len(tasks) != 3 {
		t.Errorf("the tasks are %v", tasks)
	}
}

func chatAccess(t *testing.T, r *chatFixture) {
	ann, bob := r.person(t, r.addUser(), "shop"), r.person(t, r.addUser(), "shop")
	stranger := r.person(t, r.service.User(99), "shop")
	r.addSharedProject("shop", "", "- [ ] T1: an idea | status: proposed\n", ann.id)
	newer := `{"schema_version": 2, "current_project": "shop", "more": 1}`
	r.write("root/.users/"+ann.folder()+"/context.json", newer)
	r.serve()

	list := ann.says("/check-todos", "an idea")
	second := r.scratch
	second.env = slices.Concat(r.env, r.service.Env())
	requireText(t, second.run(75, "kelix", "chat", "--config", "chat.toml"), "another bridge")
	stranger.says("/use shop", "your ID: "+stranger.id)
	r.service.Say(stranger.id, "/progress")
	r.service.Press(stranger.id, list, "Approve T1")
	bob.presses(list, "Approve T1", "not yours")
	bob.says("/use shop", "You have no project shop")
	bob.says("/progress", "no current project")
	stranger.requireCards(1)
	if made, _ := filepath.Glob(r.out + "/root/.users/*"); len(made) != 2 {
		t.Errorf("the users' folders are %v", made)
	}

	r.service.SayInGroup(ann.id, "good morning")
	r.service.SayInGroup(ann.id, "/progress")
	ann.gets("shop · progress")
	ann.requireCards(0, "start with a slash")
	r.service.Throttle(1)
	ann.says("/update", "This is kelix")
	r.service.Drop()
	ann.says("/join-discord", "No community link")
	if now := r.read("root/.users/" + ann.folder() + "/context.json"); now != newer {
		t.Errorf("a newer kelix's file has become %s", now)
	}

	// Once the project no longer lists her, she neither acts on it nor hears of it.
	r.stop(syscall.SIGTERM)
	ann.write(".kelix/backlog.md", "- [ ] T1: an idea | review: L3\n")
	ann.run(3, "kelix", "loop")
	r.shared = ""
	r.serve()
	ann.presses(list, "Approve T1", "not yours")
	ann.requireCards(0, "waits for your approval")
}

func chatForge(t *testing.T, r *chatFixture) {
	_, config := startForge(t, "gitea", r.out)
	r.env = append(r.env, "KELIX_FORGE_TOKEN="+forgestandin.Token)
	ann := r.person(t, r.addUser(), "shop")
	r.addSharedProject("shop", "", "- [ ] T1: a cart\n", ann.id)
	ann.run(0, "sh", "-ec", hostScript, "sh", config)
	ann.run(0, "kelix", "loop", "--quiet")
	link := ann.status().Tasks[0].Request
	r.serve()
	ann.requireButtons(ann.gets("T1 waits in a request", link, "T1: a cart"))
	ann.says("/use shop", "current project")
	ann.requireButtons(ann.says("/approve T1", "shop · approve", "merge it there: "+link))
	ann.says("/settings zh", "语言")
	ann.says("/reject T1 no", "请前往审查并合并："+link)
	ann.requireButtons(ann.presses(ann.says("/report", "→ "+link), "查看 T1", "合并请求中等待", link))
}

func TestChatMakesNoProjectThatCannotRun(t *testing.T) {
	t.Parallel()
	r := newChatFixture(t, standin.Telegram(t))
	ann := r.person(t, r.addUser(), "")
	r.serve()
	for _, template := range []string{"[agent]\ncommand = 'true'\n", "[verify]\ncommands = ['true']\n"} {
		r.write("template.toml", template)
		ann.says("/new-project plot a garden", "Nothing was created")
	}
	requireText(t, r.read("bridge.log"), "has no [verify] commands", "has no [agent] adapter")
	r.write("template.toml", chatProjectConfig)
	ann.says("/new-project plot", "Created plot")
}

func TestChatConfig(t *testing.T) {
	t.Parallel()
	s := newScratch(t)
	s.env = append(s.env, "BOT=1:a")
	const root, bot = "root = 'r'\n", "[telegram]\napi_url = 'http://127.0.0.1:1'\n"
	const sound = bot + "token_env = 'BOT'\nallow = ['1']\n"
	for config, complaint := range map[string]string{
		sound:                              "root is not set",
		root:                               "[telegram] or [feishu] is needed",
		root + bot + "token_env = 'BOT'":   "telegram.allow is empty",
		root + bot + "allow = ['1']":       "telegram.token_env names no variable",
		root + bot + "allow = ['../x']":    "no user's ID",
		root + bot + "allow = [1]":         "telegram.allow",
		root + sound + "alow = []":         `did you mean "allow"?`,
		root + "template = 'no'\n" + sound: "template cannot be read",
		root + sound + "[projects.a]\npath = '.'\nusers = ['telegram:1']": "projects.a.path is no repository",
	} {
		s.write("chat.toml", config)
		requireText(t, s.run(2, "kelix", "chat", "--config", "chat.toml"), complaint)
	}
}
