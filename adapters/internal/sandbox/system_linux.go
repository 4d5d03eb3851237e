package sandbox

const installHint = "install bubblewrap, and let it make user namespaces"

// systemPaths may be read. Little of /run and /var is among them, since services have their sockets and data there.
var systemPaths = []string{
	"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc", "/opt", "/sys", "/nix", "/gnu", "/snap", "/home/linuxbrew/.linuxbrew",
	"/etc/resolv.conf", "/run/current-system", "/run/nscd", "/var/lib/sss/pipes", "/var/lib/ca-certificates",
}

// mechanisms returns the better one first.
func mechanisms() []mechanism { return []mechanism{bubblewrap(), landlockMechanism()} }
