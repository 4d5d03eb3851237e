package sandbox

import (
	"fmt"
	"slices"
	"strings"
)

// seatbelt is macOS's sandbox.
func seatbelt() mechanism {
	return mechanism{
		name: "sandbox-exec", sharesLoopback: true,
		gaps: []string{"ask the keychain for your logins", "see the names of your processes", "reach your own servers on loopback, even with no network"},
		command: func(p policy, dir string, args []string) []string {
			return slices.Concat([]string{"/usr/bin/sandbox-exec", "-p", seatbeltProfile(p), "/bin/sh", "-c", `cd "$0" && exec "$@"`, dir}, args)
		},
	}
}

// Of the system's services, it allows none that starts programs, as launchd and Apple events do.
const seatbeltBase = `(version 1)
(deny default)
(allow process-fork process-exec sysctl-read ipc-posix* pseudo-tty user-preference-read system-socket iokit-get-properties)
(allow signal process-info* mach-priv-task-port (target same-sandbox))
(allow process-info-listpids file-read-metadata)
(allow file-read* (literal "/") (subpath "/dev"))
(allow file-write-data file-ioctl (regex #"^/dev/(null|zero|tty|ptmx|ttys[0-9]+|fd/[0-9]+|dtracehelper)$"))
(allow mach-lookup
  (global-name-prefix "com.apple.system.") (global-name-prefix "com.apple.SystemConfiguration.") (global-name-prefix "com.apple.trustd")
  (global-name "com.apple.SecurityServer") (global-name "com.apple.securityd.xpc") (global-name "com.apple.ocspd") (global-name "com.apple.networkd")
  (global-name "com.apple.bsd.dirhelper") (global-name "com.apple.logd") (global-name "com.apple.FSEvents") (global-name-prefix "com.apple.cfprefsd."))
`

// seatbeltProfile writes a policy as a profile, in which the last rule that fits counts.
func seatbeltProfile(p policy) string {
	var profile strings.Builder
	profile.WriteString(seatbeltBase)
	if p.isOffline {
		profile.WriteString("(allow network-bind network-inbound (local ip \"localhost:*\"))\n(allow network-outbound (remote ip \"localhost:*\"))\n")
	} else {
		profile.WriteString("(allow network-bind network-inbound (local ip))\n(allow network-outbound (remote ip) (literal \"/private/var/run/mDNSResponder\"))\n")
	}
	verbs := map[access]string{
		hidden:   "deny file-read-data file-read-xattr file-map-executable",
		readable: "allow file-read-data file-read-xattr file-map-executable",
		writable: "allow file-read-data file-read-xattr file-map-executable file-write* network-bind network-inbound network-outbound",
	}
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`)
	for _, path := range p.paths() {
		fmt.Fprintf(&profile, "(%s (subpath \"%s\"))\n", verbs[p.rules[path]], quote.Replace(path))
	}
	return profile.String()
}
