package schedule

import (
	"fmt"
	"html"
	"path/filepath"
	"strings"
)

const plistTemplate = `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key><string>%[1]s</string>
  <key>ProgramArguments</key>
  <array>%[2]s
  </array>
  <key>EnvironmentVariables</key>
  <dict>%[3]s
  </dict>
  <key>StartInterval</key><integer>%.0[4]f</integer>
  <key>StandardOutPath</key><string>%[5]s</string>
  <key>StandardErrorPath</key><string>%[5]s</string>
</dict>
</plist>`

// Launchd returns the property list of a launch agent. Launchd sends no mail,
// so the run's output goes to a log under the home folder.
func (r Run) Launchd(home string) (string, error) {
	if err := r.check(); err != nil {
		return "", err
	}
	var command, env strings.Builder
	for _, word := range append([]string{r.Kelix}, r.arguments()...) {
		command.WriteString("\n    <string>" + html.EscapeString(word) + "</string>")
	}
	for _, v := range r.environment() {
		env.WriteString("\n    <key>" + v.name + "</key><string>" + html.EscapeString(v.value) + "</string>")
	}
	log := filepath.Join(home, "Library", "Logs", r.Name()+".log")
	return fmt.Sprintf(plistTemplate, r.Name(), &command, &env, r.Every.duration().Seconds(), html.EscapeString(log)), nil
}
