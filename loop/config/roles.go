package config

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"kelix/planning"
)

// Role is the part that an agent plays.
type Role string

// The roles.
const (
	Executor   Role = "executor"
	Reviewer   Role = "reviewer"
	Debugger   Role = "debugger"
	Planner    Role = "planner"
	Researcher Role = "researcher"
	Tester     Role = "tester"
)

var roles = []Role{Executor, Reviewer, Debugger, Planner, Researcher, Tester}

// Exists reports whether that is one of the roles.
func (r Role) Exists() bool { return slices.Contains(roles, r) }

// scope is what a table of overrides applies to; "" stands for every profile
// or role.
type scope struct {
	profile string
	role    Role
}

// override is one table's settings for an agent.
type override struct {
	table  string
	values map[string]toml.Primitive
}

// scopeOf reads the name of a table, such as roles.reviewer, profiles.cheap or
// profiles.cheap.roles.reviewer.
func scopeOf(table []string) (s scope, ok bool) {
	if len(table) >= 2 && table[0] == "profiles" {
		s.profile, table = table[1], table[2:]
		if len(table) == 0 || slices.Equal(table, []string{"agent"}) {
			return s, true
		}
		if len(table) == 1 {
			table = []string{"roles", table[0]}
		}
	}
	if len(table) != 2 || table[0] != "roles" {
		return scope{}, false
	}
	s.role = Role(table[1])
	return s, s.role.Exists()
}

// For returns a role's agent: [agent], overridden by the role, then by the
// profile, then by the profile's table for the role.
func (c Config) For(role Role) Agent {
	if role == Executor && c.executorChoice != "" {
		return c.chosenExecutor()
	}
	a := c.Agent
	scopes := []scope{{"", role}}
	if c.Profile != "" {
		scopes = append(scopes, scope{c.Profile, ""}, scope{c.Profile, role})
	}
	for _, s := range scopes {
		o := c.overrides[s]
		// A profile's model is no use to a role that has another agent.
		_, namesAdapter := o.values["adapter"]
		c.apply(&a, o, s.role == "" && !namesAdapter && a.Adapter != c.Agent.Adapter)
	}
	return c.withPrice(a)
}

// adapterKeys are the settings that make sense only with their adapter.
var adapterKeys = []string{"command", "model", "args", "escalate"}

func (c Config) apply(a *Agent, o override, skipAdapterKeys bool) {
	for _, s := range a.settings() {
		raw, isSet := o.values[s.key]
		if !isSet || skipAdapterKeys && slices.Contains(adapterKeys, s.key) {
			continue
		}
		before := a.Adapter
		if s.read(c.meta, raw); a.Adapter != before { // the adapter comes first among the settings
			a.Command, a.Model, a.Args, a.Escalate = "", "", nil, nil
		}
		a.tables = maps.Clone(a.tables)
		a.tables[s.key] = o.table
	}
}

// Key returns the key that set one of the agent's fields, as in "roles.reviewer.model".
func (a Agent) Key(field string) string {
	if a.isFallback {
		field = "fallback"
	} else if field == "model" && slices.Contains(a.Escalate, a.Model) && a.ModelFrom != "" {
		field = "escalate"
	}
	return cmp.Or(a.tables[field], "agent") + "." + field
}

// Chain returns the agent, then its fallbacks. They share its limits and its
// wrap, but nothing that belongs to its adapter.
func (a Agent) Chain() []Agent {
	chain := []Agent{a}
	for _, name := range a.Fallback {
		chain = append(chain, Agent{
			Adapter: name, Wrap: a.Wrap, Timeout: a.Timeout, Silence: a.Silence,
			Price: a.prices[name], tables: a.tables, isFallback: true,
		})
	}
	return chain
}

// Agents returns every agent that any role might run, once for each of its wraps.
func (c Config) Agents() []Agent {
	var all, agents []Agent
	for _, role := range roles {
		all = append(all, c.For(role).Chain()...)
	}
	for _, choice := range c.ExecutorChoices() {
		all = append(all, c.WithExecutor(choice).For(Executor).Chain()...)
	}
	for _, a := range all {
		if !slices.ContainsFunc(agents, func(other Agent) bool { return other.Identity() == a.Identity() && slices.Equal(other.Wrap, a.Wrap) }) {
			agents = append(agents, a)
		}
	}
	return agents
}

// Identity tells apart agents that may have different usage limits.
func (a Agent) Identity() string {
	return strings.Join(strings.Fields(a.Adapter+" "+a.Model+" "+a.Command), " ")
}

// Profiles returns the names of those that are defined, sorted.
func (c Config) Profiles() []string { return slices.Compact(slices.Sorted(slices.Values(c.profiles))) }

// WithProfile chooses a profile in place of the file's, unless the name is "".
func (c Config) WithProfile(name string) Config {
	key := "profile"
	if name != "" {
		c.Profile, key = name, ""
	}
	if c.Profile != "" && !slices.Contains(c.profiles, c.Profile) {
		hint := planning.Suggest(c.Profile, c.profiles, fmt.Sprintf("define it as [profiles.%s]", c.Profile))
		c.Problems = append(slices.Clone(c.Problems), c.Problem(key, fmt.Sprintf("there is no profile %q", c.Profile), hint))
	}
	return c
}
