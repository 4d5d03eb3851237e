package sandbox

const installHint = "run kelix outside any other sandbox"

// systemPaths may be read.
var systemPaths = []string{
	"/usr", "/bin", "/sbin", "/opt", "/nix", "/Library", "/Applications", "/System/Library", "/System/Cryptexes", "/System/Volumes/Preboot",
	"/private/etc", "/private/var/db", "/private/var/select", "/private/var/run/resolv.conf",
}

func mechanisms() []mechanism { return []mechanism{seatbelt()} }
