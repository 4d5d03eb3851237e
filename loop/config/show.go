package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// String returns the settings that are in effect, as TOML. [agent] is the
// executor's; another role is listed where it differs from that.
func (c Config) String() string {
	var out strings.Builder
	shown := c
	shown.Agent = c.For(Executor)
	writeSettings(&out, shown.settings())
	executor := shown.Agent.settings()
	for _, role := range roles {
		agent := c.For(role)
		writeSettings(&out, inTable("roles."+string(role), slices.DeleteFunc(agent.settings(), func(s setting) bool {
			same, _ := findSetting(executor, s.key)
			return s.show() == same.show()
		})...))
	}
	for _, name := range slices.Sorted(maps.Keys(c.prices)) {
		writeSettings(&out, inTable("prices."+literal(name), c.prices[name].settings()...))
	}
	return out.String()
}

func writeSettings(out *strings.Builder, settings []setting) {
	current := ""
	for _, s := range settings {
		table, field := splitKey(s.key)
		if table != current {
			current = table
			fmt.Fprintf(out, "\n[%s]\n", table)
		}
		if value := s.show(); value != "" {
			fmt.Fprintf(out, "%s = %s\n", field, value)
		}
	}
}

func splitKey(key string) (table, field string) {
	dot := strings.LastIndex(key, ".")
	return key[:max(dot, 0)], key[dot+1:]
}
