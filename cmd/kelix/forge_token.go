package main

import (
	"context"
	"errors"
	"slices"

	"kelix/adapters/forge"
	"kelix/adapters/git"
	"kelix/adapters/proc"
	"kelix/loop/config"
	"kelix/loop/doctor"
	"kelix/loop/fault"
	"kelix/loop/project"
)

// hideForgeToken keeps the token from agents, checks and records, and reports whether there is one.
func hideForgeToken(location git.Location, p *project.Project) bool {
	settings, _ := p.Config() // the command says what is wrong with the config
	if !settings.Forge.IsOn {
		return false
	}
	connection, _ := openForge(git.Open(location, ""), settings) // and whatever needs the forge, why there is none
	if connection.Token == "" {
		return false
	}
	secrets = secrets.With(connection.Token)
	return true
}

// checkForge gives the doctor's findings on the token, if [forge] is on.
func checkForge(ctx context.Context, location git.Location, p *project.Project, dropped []string, show func(doctor.Finding)) error {
	settings, _ := p.Config() // the config has a finding of its own
	if !settings.Forge.IsOn {
		return nil
	}
	report := func(detail string, err error) {
		finding := doctor.Finding{Subject: "forge", Detail: detail}
		if known, ok := errors.AsType[*fault.Error](err); ok {
			finding.Fault = known
		} else if err != nil {
			finding.Fault = fault.New(fault.Setup, err.Error(), "mend that, and run kelix doctor again")
		}
		if ctx.Err() == nil {
			show(finding)
		}
	}
	if slices.Contains(dropped, proc.ForgeTokenVariable) {
		show(doctor.Finding{Subject: "forge", Detail: "cron will not have $" + proc.ForgeTokenVariable + "; put it in a file, and name that with --env-file", Warning: true})
	}
	if connection, err := openForge(git.Open(location, ""), settings); err != nil {
		report("", err)
	} else {
		connection.TryRights(ctx, settings.Forge, p.Branch.Base, report)
	}
	return context.Cause(ctx)
}

// sayForgeRemote tells a new project how to turn [forge] on, if its remote is on one.
func sayForgeRemote(location git.Location) {
	remote, address, _ := git.Open(location, "").PushTarget("", "") // with no remote there is nothing to say
	if name := forge.NameOf(address); name != "" {
		stdout.Say("  forge:  %s is on %s. To get all work as pull requests, add the line [forge] to the end of %s, set %s and run kelix doctor", remote, name, config.Files[0], proc.ForgeTokenVariable)
	}
}
