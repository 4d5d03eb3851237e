package forge

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"kelix/adapters/forge/internal/gitlab"
	"kelix/adapters/proc"
	"kelix/loop/fault"
)

// openRequest is an open request, as either program lists it.
type openRequest struct {
	Number, IID       int
	URL               string
	WebURL            string `json:"web_url"`
	Body, Description string
	Title             string // only glab lists it
	IsCrossRepository bool
	Source            int `json:"source_project_id"`
	Target            int `json:"target_project_id"`
}

// Forge is one forge's program. It can reach a server that Open cannot find from the remote's
// address, such as one behind an alias of SSH.
type Forge struct {
	Program string
	host    string // a part of its usual addresses
	list    func(Request) []string
	create  func(Request) []string
	update  func(number int) []string
	// body returns the arguments that give the body, which is on stdin too.
	body func(text string) []string
}

func forges() []Forge {
	return []Forge{{
		Program: "gh", host: "github",
		list: func(r Request) []string {
			return []string{"pr", "list", "--head", r.Branch, "--base", r.Base, "--state", "open", "--json", "number,url,body,isCrossRepository"}
		},
		create: func(r Request) []string { return []string{"pr", "create", "--head", r.Branch, "--base", r.Base} },
		update: func(number int) []string { return []string{"pr", "edit", strconv.Itoa(number)} },
		body:   func(string) []string { return []string{"--body-file", "-"} },
	}, {
		Program: "glab", host: "gitlab",
		list: func(r Request) []string {
			return []string{"mr", "list", "--source-branch", r.Branch, "--target-branch", r.Base, "--output", "json"}
		},
		create: func(r Request) []string {
			return []string{"mr", "create", "--source-branch", r.Branch, "--target-branch", r.Base, "--yes"}
		},
		update: func(number int) []string { return []string{"mr", "update", strconv.Itoa(number)} },
		body:   func(text string) []string { return []string{"--description", text} },
	}}
}

// Choose returns the forge that the owner names, else the one in the remote's
// address, else the first that is installed.
func Choose(named, url string) (Forge, error) {
	all, host := forges(), strings.ToLower(url)
	if _, rest, ok := strings.Cut(host, "://"); ok {
		host = rest
	}
	host, _, _ = strings.Cut(strings.ReplaceAll(host[strings.LastIndex(host, "@")+1:], ":", "/"), "/")
	wanted := slices.DeleteFunc(forges(), func(f Forge) bool { return f.Program != named && (named != "" || !strings.Contains(host, f.host)) })
	if len(wanted) == 0 && named != "" {
		return Forge{}, fault.New(fault.Setup, fmt.Sprintf("unknown forge %q", named), "use gh or glab")
	} else if len(wanted) > 0 {
		all = wanted
	}
	var programs []string
	for _, f := range all {
		if _, err := exec.LookPath(f.Program); err == nil {
			return f, nil
		}
		programs = append(programs, f.Program)
	}
	return Forge{}, fault.New(fault.Setup, strings.Join(programs, " or ")+" is not on PATH", "install it and log in, or set KELIX_FORGE_TOKEN and give --forge gitea, github or gitlab")
}

// Offer opens a request, or updates kelix's part of the one that is open. It
// returns the request's address.
func (f Forge) Offer(dir string, r Request) (url string, isNew bool, err error) {
	out, err := f.run(dir, "", f.list(r))
	if err != nil {
		return "", false, err
	}
	var open []openRequest
	// Some versions of glab say in words that there is none.
	if err := json.Unmarshal([]byte(out), &open); err != nil && !strings.HasPrefix(out, "No open merge requests") {
		return "", false, fault.New(fault.Setup, "the branch is pushed, but the list of requests that "+f.Program+" printed cannot be read", "upgrade "+f.Program+", then run kelix pr --create again").With(out)
	}
	open = slices.DeleteFunc(open, func(e openRequest) bool { return e.IsCrossRepository || e.Source != e.Target })
	args, old := f.create(r), openRequest{}
	if len(open) > 0 {
		old = open[0]
		args = f.update(cmp.Or(old.Number, old.IID))
	}
	body, err := r.bodyIn(cmp.Or(old.Body, old.Description))
	if err != nil {
		return "", false, err
	}
	draft, _ := gitlab.SplitDraft(old.Title)
	out, err = f.run(dir, body, slices.Concat(args, []string{"--title", draft + r.Title}, f.body(body)))
	if words := strings.Fields(out); len(words) > 0 {
		url = words[len(words)-1]
	}
	return cmp.Or(old.WebURL, old.URL, url), len(open) == 0, err
}

func (f Forge) run(dir, stdin string, args []string) (string, error) {
	const longest = 2 * time.Minute
	out, err := proc.Capture(proc.Tool{
		Args: append([]string{f.Program}, args...), Dir: dir, Stdin: stdin, Timeout: longest,
		Env: []string{"GH_PROMPT_DISABLED=1", "GH_NO_UPDATE_NOTIFIER=1", "GLAB_CHECK_UPDATE=false", "NO_COLOR=1"},
	})
	if err == nil && out.Code != 0 {
		err = fault.New(fault.Setup, fmt.Sprintf("the branch is pushed, but %s %s %s failed", f.Program, args[0], args[1]),
			"see "+f.Program+" auth status, then run kelix pr --create again").With(out.Stderr)
	}
	return out.Stdout, err
}
