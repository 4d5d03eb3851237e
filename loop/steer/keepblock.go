package steer

import (
	"errors"
	"strings"

	"kelix/loop/branch"
	"kelix/loop/fault"
	"kelix/loop/project"
	"kelix/markdown"
)

// KeepBlock puts lines between kelix's markers in a Markdown file of the
// checkout, and changes no other byte of it.
func KeepBlock(p *project.Project, file string, lines []string) (changed bool, err error) {
	old, _, err := p.Checkout.File(file)
	if err != nil {
		return false, err
	}
	if strings.Contains(old, "\x00") {
		return false, fault.New(fault.Setup, file+" is not UTF-8 text", "save it as UTF-8")
	}
	text, err := markdown.Parse(old).WithBlock("kelix", lines)
	if err != nil {
		return false, fault.New(fault.Setup, file+", "+err.Error(), "mend that; nothing was changed")
	}
	if text == old {
		return false, nil
	}
	if err := p.Branch.Editable(); err != nil {
		return false, err
	}
	if err = p.Checkout.ReplaceFile(file, old, text); errors.Is(err, branch.ErrMoved) {
		err = fault.New(fault.Setup, "cannot write "+file+": it has just changed, or its folder is missing", "try again")
	}
	return true, err
}
