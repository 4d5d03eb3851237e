package config

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/BurntSushi/toml"
	"github.com/bmatcuk/doublestar/v4"

	"kelix/loop/shell"
	"kelix/planning"
)

type scalarOrList interface {
	string | bool | int | float64 | []string
}

func value[T scalarOrList](key string, target *T, want string, valid func(T) bool) setting {
	return setting{
		key: key, want: want, show: func() string { return literal(*target) },
		read: func(meta toml.MetaData, raw toml.Primitive) bool {
			var decoded T
			ok := meta.PrimitiveDecode(raw, &decoded) == nil && valid(decoded)
			if ok {
				*target = decoded
			}
			return ok
		},
	}
}

// literal writes a value as TOML.
func literal[T scalarOrList](value T) string {
	line, _ := toml.Marshal(map[string]T{"v": value}) // these types always can be
	return cmp.Or(strings.TrimSpace(strings.TrimPrefix(string(line), "v = ")), "[]")
}

func acceptAny[T scalarOrList](T) bool { return true }

// optional is for a setting whose zero value means that it is not set.
func optional[T comparable](target *T, s setting) setting {
	show := s.show
	s.show = func() string {
		if *target == *new(T) {
			return ""
		}
		return show()
	}
	return s
}

func text(key string, target *string) setting { return value(key, target, "text in quotes", acceptAny) }

func flag(key string, target *bool) setting {
	return value(key, target, "true or false, without quotes", acceptAny)
}

func choice(key string, target *string, choices ...string) setting {
	last := len(choices) - 1
	want := fmt.Sprintf(`"%s" or %q`, strings.Join(choices[:last], `", "`), choices[last])
	return value(key, target, want, func(s string) bool { return slices.Contains(choices, s) })
}

// reviewLevel takes a level's number or its name.
func reviewLevel(key string, target *planning.Level) setting {
	s := choice(key, (*string)(target), slices.Concat(planning.Levels, planning.LevelNames)...)
	read := s.read
	s.read = func(meta toml.MetaData, raw toml.Primitive) bool {
		ok := read(meta, raw)
		*target = planning.LevelOf(string(*target))
		return ok
	}
	return s
}

func count(key string, target *int) setting {
	return value(key, target, "a whole number, 1 or more", func(n int) bool { return n >= 1 })
}

func dollars(key string, target *float64) setting {
	return optional(target, value(key, target, "a number of dollars above 0, as in 2.50", func(n float64) bool { return n > 0 && !math.IsInf(n, 0) }))
}

func seconds(key string, target *time.Duration, least int) setting {
	var n int
	s := value(key, &n, fmt.Sprintf("a whole number of seconds, %d or more", least), func(n int) bool { return n >= least })
	read := s.read
	s.read = func(meta toml.MetaData, raw toml.Primitive) bool {
		ok := read(meta, raw)
		if ok {
			*target = time.Duration(min(n, math.MaxInt32)) * time.Second
		}
		return ok
	}
	s.show = func() string { return literal(int(target.Seconds())) }
	return s
}

// words takes a list, or one text that is split as a shell would.
func words(key string, target *[]string) setting {
	return orText(value(key, target, `a list of arguments, as in ["--flag", "value"]`, acceptAny), target, shell.Words)
}

func commands(key string, target *[]string) setting {
	return value(key, target, `a list of commands, none of them empty, as in ["make test"]`, func(list []string) bool {
		return !slices.ContainsFunc(list, func(command string) bool { return strings.TrimSpace(command) == "" })
	})
}

// oneOrMore takes a command, or a list of them.
func oneOrMore(key string, target *[]string) setting {
	s := commands(key, target)
	s.want = `a command or a list of them, as in ["ssh node1", "ssh node2"]`
	return orText(s, target, func(one string) ([]string, bool) {
		if strings.TrimSpace(one) == "" {
			return nil, true
		}
		return []string{one}, true
	})
}

// orText lets a list be given as one text, which toList converts.
func orText(s setting, target *[]string, toList func(string) ([]string, bool)) setting {
	readList := s.read
	s.read = func(meta toml.MetaData, raw toml.Primitive) bool {
		var text string
		if meta.PrimitiveDecode(raw, &text) != nil {
			return readList(meta, raw)
		}
		list, ok := toList(text)
		if ok {
			*target = list
		}
		return ok
	}
	return s
}

func globs(key string, target *[]string) setting {
	return value(key, target, `a list of paths or globs inside the repository, as in ["docs/**", "*.lock"]`, areGlobs)
}

func areGlobs(list []string) bool {
	return !slices.ContainsFunc(list, func(glob string) bool {
		return glob == "" || !doublestar.ValidatePattern(glob) || slices.Contains(strings.Split(glob, "/"), "..")
	})
}
