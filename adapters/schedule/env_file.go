package schedule

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"kelix/loop/fault"
)

// ReadEnvFile returns a file's variables as NAME=value. It refuses one that other users can
// reach, and one in the repository, where it would sooner or later be committed.
func ReadEnvFile(path, repository string) ([]string, error) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil, fault.New(fault.Setup, "there is no file of variables at "+path, "make it with install -m 600 /dev/null "+quote(path)+", and write a NAME=value on each line")
	}
	if isInside(path, repository) {
		return nil, fault.New(fault.Setup, path+" is inside the repository, where its keys could be committed", "move it out, as to ~/.config/kelix.env")
	}
	if stat, ok := info.Sys().(*syscall.Stat_t); info.Mode()&0o077 != 0 || ok && int(stat.Uid) != os.Geteuid() {
		return nil, fault.New(fault.Setup, "other users can read or change "+path, "make it your own, and run chmod 600 "+quote(path))
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fault.New(fault.Setup, err.Error(), "run chmod 600 "+quote(path))
	}
	variables, badLine := parseVariables(string(text))
	if badLine > 0 { // the line is not shown, as it may hold a key
		return nil, fault.New(fault.Setup, fmt.Sprintf("%s:%d: this line is not NAME=value", path, badLine), "put the value in single quotes; the file can run no commands")
	}
	return variables, nil
}

// isInside compares folders and not their names, which links and letter case would hide.
func isInside(path, folder string) bool {
	outer, _ := os.Stat(folder)           // nothing is the same as a missing one
	path, _ = filepath.EvalSymlinks(path) // it has just been found
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if info, err := os.Stat(path); err == nil && os.SameFile(info, outer) {
			return true
		}
	}
	return false
}

// parseVariables reads assignments as sh would, and runs nothing.
func parseVariables(text string) (variables []string, badLine uint) {
	text = strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		bad, _ := errors.AsType[syntax.ParseError](err)
		return nil, max(bad.Pos.Line(), 1)
	}
	for _, statement := range file.Stmts {
		var assigns []*syntax.Assign
		if call, ok := statement.Cmd.(*syntax.CallExpr); ok && len(call.Args) == 0 {
			assigns = call.Assigns
		} else if export, ok := statement.Cmd.(*syntax.DeclClause); ok && export.Variant.Value == "export" {
			assigns = export.Args
		}
		if len(assigns) == 0 || len(statement.Redirs) > 0 || statement.Background || slices.ContainsFunc(assigns, isNotPlain) {
			return nil, max(statement.Pos().Line(), 1)
		}
		for _, assign := range assigns {
			value, err := expand.Literal(&expand.Config{Env: expand.ListEnviron(append(os.Environ(), variables...)...), NoUnset: true}, assign.Value)
			if err != nil {
				return nil, max(assign.Pos().Line(), 1)
			}
			variables = append(variables, assign.Name.Value+"="+value)
		}
	}
	return variables, 0
}

// isNotPlain finds an assignment with more to it than text and other variables.
func isNotPlain(assign *syntax.Assign) bool {
	found := assign.Naked || assign.Append || assign.Index != nil
	syntax.Walk(assign, func(node syntax.Node) bool {
		switch node := node.(type) {
		case nil, *syntax.Assign, *syntax.Word, *syntax.Lit, *syntax.SglQuoted, *syntax.DblQuoted:
		case *syntax.ParamExp:
			found = found || node.Param == nil || !syntax.ValidName(node.Param.Value) || node.Index != nil || node.Slice != nil || node.Repl != nil || node.Exp != nil || node.Excl
		default:
			found = true
		}
		return !found
	})
	return found
}
