//go:build real

package forge

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"kelix/internal/forge/standin"
)

// TestRealGitHubDescription holds every call of the suite, and every reply of the stand-in,
// against GitHub's published descriptions. GitHub itself is not reached.
func TestRealGitHubDescription(t *testing.T) {
	dir := filepath.Join(os.Getenv("KELIX_REAL"), "github-api")
	text, err := os.ReadFile(dir + "/node_modules/@octokit/openapi/generated/api.github.com.json")
	if err != nil {
		t.Skip("there is no description under $KELIX_REAL; make test-real installs it")
	}
	var api description
	equal(t, json.Unmarshal(text, &api), nil)

	var mu sync.Mutex
	queries, calls := map[string]bool{}, 0
	newWorld := func(t *testing.T) (*world, *standin.Forge) {
		w, f := newStandin(t, "github")
		f.SetPageSize(2)
		f.Observe(func(e standin.Exchange) {
			mu.Lock()
			defer mu.Unlock()
			var sent struct{ Query string }
			if calls++; json.Unmarshal(e.Sent, &sent) == nil && sent.Query != "" {
				queries[sent.Query] = true
			} else if err := api.check(e); err != nil {
				t.Errorf("%s %s: %v", e.Request.Method, e.Request.URL, err)
			}
		})
		return w, f
	}
	t.Run("suite", func(t *testing.T) {
		runSuite(t, func(t *testing.T) *world { w, _ := newWorld(t); return w })
		testQueue(newWorld(t))
	})
	t.Logf("%d calls", calls)
	equal(t, len(queries), 3)
	const script = `import {validate} from "@octokit/graphql-schema"; for (const q of process.argv.slice(1)) for (const e of validate(q)) console.log(q, e.message)`
	node := exec.Command("node", append([]string{"--input-type=module", "-e", script}, slices.Collect(maps.Keys(queries))...)...)
	node.Dir = dir
	equal(t, string(must(node.CombinedOutput())(t)), "")

	// The check has to be able to fail.
	pull := &schema{Ref: "/pull-request"}
	for _, wrong := range []string{`{"numbre": 1}`, `{"number": "1"}`, `{"state": "opened"}`, `{"head": {"sha": null}}`} {
		equal(t, api.checkJSON(pull, []byte(wrong), false) != nil, true)
	}
}

type schema struct {
	Ref                 string `json:"$ref"`
	Type                string
	Nullable            bool
	Enum                []any
	Required            []string
	Properties          map[string]*schema
	Items               *schema
	AllOf, AnyOf, OneOf []*schema
}

type parameter struct {
	Ref    string `json:"$ref"`
	Name   string
	Schema *schema
}

type message struct {
	Ref     string `json:"$ref"`
	Content map[string]struct{ Schema *schema }
}

type operation struct {
	Parameters  []parameter
	RequestBody message
	Responses   map[string]message
}

type description struct {
	Paths      map[string]map[string]operation
	Components struct {
		Schemas    map[string]*schema
		Parameters map[string]parameter
		Responses  map[string]message
	}
}

// find prefers the path with the fewest blanks in it.
func (d description) find(method, path string) (found operation, ok bool) {
	parts, fewest := strings.Split(path, "/"), len(path)
	for pattern, operations := range d.Paths {
		op, hasMethod := operations[strings.ToLower(method)]
		fits := slices.EqualFunc(strings.Split(pattern, "/"), parts, func(want, got string) bool { return want == got || strings.HasPrefix(want, "{") })
		if blanks := strings.Count(pattern, "{"); hasMethod && fits && blanks < fewest {
			found, ok, fewest = op, true, blanks
		}
	}
	return found, ok
}

func (d description) check(e standin.Exchange) (err error) {
	op, ok := d.find(e.Request.Method, strings.TrimPrefix(e.Request.URL.EscapedPath(), "/api/v3"))
	if !ok {
		return errors.New("there is no such operation")
	}
	for name, values := range e.Request.URL.Query() {
		var described *schema
		for _, p := range op.Parameters {
			if p.Ref != "" {
				p = d.Components.Parameters[filepath.Base(p.Ref)]
			}
			if p.Name == name {
				described = p.Schema
			}
		}
		value := strconv.Quote(values[0])
		if regexp.MustCompile(`^\d{1,9}$`).MatchString(values[0]) {
			value = values[0]
		}
		if failed := d.checkJSON(described, []byte(value), true); failed != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", name, failed))
		}
	}
	// The doctor sends an empty body so as to be refused.
	if len(e.Sent) > 0 && string(e.Sent) != "{}" {
		err = errors.Join(err, d.checkJSON(op.RequestBody.Content["application/json"].Schema, e.Sent, true))
	}
	reply, ok := op.Responses[strconv.Itoa(e.Status)]
	if reply.Ref != "" {
		reply = d.Components.Responses[filepath.Base(reply.Ref)]
	}
	// Whatever is in a repository that cannot be seen gives 404, which few operations list.
	if !ok && e.Status != 404 {
		return errors.Join(err, fmt.Errorf("the status %d is not described", e.Status))
	} else if s := reply.Content["application/json"].Schema; s != nil && e.Status != 404 {
		err = errors.Join(err, d.checkJSON(s, e.Reply, false))
	}
	return err
}

func (d description) checkJSON(s *schema, text []byte, isWhole bool) error {
	var value any
	if err := json.Unmarshal(text, &value); err != nil {
		return err
	}
	return d.checkValue(s, value, isWhole)
}

// resolve follows a reference, and joins the parts of an allOf.
func (d description) resolve(s *schema) *schema {
	if s.Ref != "" {
		return d.resolve(d.Components.Schemas[filepath.Base(s.Ref)])
	}
	if len(s.AllOf) == 0 {
		return s
	}
	joined := &schema{Type: "object", Nullable: s.Nullable, Properties: map[string]*schema{}}
	for _, part := range s.AllOf {
		maps.Copy(joined.Properties, d.resolve(part).Properties)
	}
	return joined
}

// checkValue differs from JSON Schema in two ways. A field that is not described is wrong, since
// that is how a misspelt one shows. A reply may lack fields, since the stand-in has only those that kelix reads.
func (d description) checkValue(s *schema, value any, isWhole bool) (err error) {
	if s == nil {
		return errors.New("it is not described")
	}
	if s = d.resolve(s); value == nil && s.Nullable {
		return nil
	}
	if choices := slices.Concat(s.AnyOf, s.OneOf); len(choices) > 0 && s.Properties == nil {
		if !slices.ContainsFunc(choices, func(choice *schema) bool { return d.checkValue(choice, value, isWhole) == nil }) {
			return fmt.Errorf("%v fits none of its forms", value)
		}
		return nil
	}
	got := map[string]string{"string": "string", "bool": "boolean", "float64": "integer", "[]interface {}": "array", "map[string]interface {}": "object"}[fmt.Sprintf("%T", value)]
	if got != s.Type || len(s.Enum) > 0 && !slices.Contains(s.Enum, value) {
		return fmt.Errorf("%v is no %s %v", value, s.Type, s.Enum)
	}
	items, _ := value.([]any)
	for _, item := range items {
		err = errors.Join(err, d.checkValue(s.Items, item, isWhole))
	}
	fields, _ := value.(map[string]any)
	for name, field := range fields {
		if failed := d.checkValue(s.Properties[name], field, isWhole); failed != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", name, failed))
		}
	}
	if isWhole && slices.ContainsFunc(s.Required, func(name string) bool { return fields[name] == nil }) {
		err = errors.Join(err, fmt.Errorf("it needs all of %v", s.Required))
	}
	return err
}
