// Command kelix runs coding agents on a plan, unattended, and lands only what
// passed the project's checks.
package main

import (
	"os"

	"kelix/adapters/proc"
)

func main() {
	// Cron and its like may start a program with no PATH at all.
	if os.Getenv("PATH") == "" {
		_ = os.Setenv("PATH", "/usr/local/bin:/usr/bin:/bin") // it fails only for an invalid name
	}
	proc.LeaveHook()
	os.Exit(exitCode(newApp().run(os.Args)))
}
