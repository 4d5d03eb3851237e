package schedule

import (
	"fmt"
	"strings"

	"kelix/loop/fault"
)

// With KillMode=mixed only kelix gets the signal, and it ends its agents
// itself, so that a stop costs no attempt.
const unitTemplate = `# %[1]s.service
[Unit]
Description=%[1]s

[Service]
Type=oneshot
Environment=%[2]s
ExecStart=%[3]s
KillMode=mixed
SuccessExitStatus=75 143

# %[1]s.timer
[Unit]
Description=%[1]s, every %[4]s

[Timer]
OnCalendar=%[5]s
Persistent=true

[Install]
WantedBy=timers.target`

// Systemd returns a service and its timer, each under a comment with its file's name.
func (r Run) Systemd() (string, error) {
	if err := r.check(); err != nil {
		return "", err
	}
	if strings.ContainsAny(r.Kelix, `"'\`) {
		return "", fault.New(fault.Setup, "systemd runs no program with a quote or a backslash in its path: "+r.Kelix, "move kelix to another folder")
	}
	var env []string
	for _, v := range r.environment() {
		env = append(env, unitWord(v.name+"="+v.value))
	}
	command := []string{unitWord(r.Kelix)}
	for _, arg := range r.arguments() {
		command = append(command, unitWord(strings.ReplaceAll(arg, "$", "$$"))) // only arguments have variables expanded
	}
	return fmt.Sprintf(unitTemplate, r.Name(), strings.Join(env, " "), strings.Join(command, " "), r.Every, r.Every.systemdCalendar()), nil
}

func unitWord(word string) string {
	if plainWord().MatchString(word) {
		return word
	}
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "%", "%%").Replace(word) + `"`
}
