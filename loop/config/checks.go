package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
)

// checkEntry is one item of [verify] commands: a command, or a table that also limits it.
type checkEntry struct {
	Run   string   `toml:"run"`
	Paths []string `toml:"paths"`
	Gate  bool     `toml:"gate"`
}

func readCheckEntry(meta toml.MetaData, raw toml.Primitive) (entry checkEntry, err error) {
	var keys map[string]toml.Primitive
	if meta.PrimitiveDecode(raw, &entry.Run) != nil {
		err = errors.Join(meta.PrimitiveDecode(raw, &entry), meta.PrimitiveDecode(raw, &keys))
	}
	for key := range keys {
		if !slices.Contains([]string{"run", "paths", "gate"}, key) {
			err = errors.New("unknown key")
		}
	}
	_, hasPaths := keys["paths"]
	if strings.TrimSpace(entry.Run) == "" || !areGlobs(entry.Paths) || hasPaths && (entry.Gate || len(entry.Paths) == 0) {
		err = errors.New("no usable check")
	}
	return entry, err
}

func (v *Verify) commandsSetting() setting {
	return setting{
		key:  "commands",
		want: `a list of commands, none of them empty, as in ["make test", {run = "npm test", paths = ["web/**"]}, {run = "make e2e", gate = true}]`,
		show: v.showCommands,
		read: func(meta toml.MetaData, raw toml.Primitive) bool {
			var items []toml.Primitive
			if meta.PrimitiveDecode(raw, &items) != nil {
				return false
			}
			read := Verify{Paths: map[string][]string{}}
			for _, item := range items {
				switch entry, err := readCheckEntry(meta, item); {
				case err != nil:
					return false
				case entry.Gate:
					read.AtGate = append(read.AtGate, entry.Run)
				default:
					if read.Commands = append(read.Commands, entry.Run); entry.Paths != nil {
						read.Paths[entry.Run] = append(read.Paths[entry.Run], entry.Paths...)
					}
				}
			}
			v.Commands, v.Paths, v.AtGate = read.Commands, nil, read.AtGate
			if len(read.Paths) > 0 {
				v.Paths = read.Paths
			}
			return true
		},
	}
}

func (v *Verify) showCommands() string {
	var items []string
	for _, command := range v.Commands {
		item := literal(command)
		if paths := v.Paths[command]; paths != nil {
			item = fmt.Sprintf("{run = %s, paths = %s}", item, literal(paths))
		}
		items = append(items, item)
	}
	for _, command := range v.AtGate {
		items = append(items, fmt.Sprintf("{run = %s, gate = true}", literal(command)))
	}
	return "[" + strings.Join(items, ", ") + "]"
}
