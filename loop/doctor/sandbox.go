package doctor

import (
	"context"
	"strings"

	"kelix/loop"
	"kelix/loop/config"
	"kelix/loop/project"
	"kelix/loop/site"
	"kelix/planning"
)

// trySandbox reports what a probe inside can reach, and whether anything can run there.
func (d doctor) trySandbox(ctx context.Context, v *project.View, launcher string) (passed bool) {
	if !v.Config.Sandbox.IsOn() {
		return true
	}
	findings, err := loop.TrySandbox(ctx, d.Project, v, launcher)
	if err != nil {
		return d.try("sandbox", func() (string, error) { return "", err })
	}
	if launcher != "" {
		launcher += ": "
	}
	for _, finding := range findings {
		text, isWarning := strings.CutPrefix(finding, site.ProbeWarning)
		d.reportFinding(Finding{Subject: "sandbox", Detail: launcher + text, Warning: isWarning})
	}
	return true
}

// adviseOnSandbox says what the config itself leaves outside.
func (d doctor) adviseOnSandbox(c config.Config) {
	switch {
	case !c.IsSet("sandbox", "mode"):
		turnOn := planning.Command("config set", "sandbox.mode", string(config.SandboxAuto))
		d.reportFinding(Finding{Subject: "sandbox", Detail: "off, so agents and checks can reach all that you can; turn it on with " + turnOn, Warning: true})
	case !c.Sandbox.IsOn():
		d.reportFinding(Finding{Subject: "sandbox", Detail: "off, as the config says"})
	default:
		for _, agent := range c.Agents() {
			if agent.HasOwnSandbox() {
				d.reportFinding(Finding{Subject: "sandbox", Detail: agent.Identity() + " is confined by its wrap, " + agent.Wrap[0] + ", and not by kelix", Warning: true})
			} else if agent.HasBubblewrap() {
				d.reportFinding(Finding{Subject: "sandbox", Detail: agent.Identity() + " has the sandbox inside its wrap, where Landlock enforces it if this kernel can; without the wrap, the sandbox would stop more", Warning: true})
			}
		}
	}
}
