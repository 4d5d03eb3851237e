package git

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
)

// config returns the owner's settings as seen from their checkout. Git writes
// sections and keys in lower case.
func (r *Repo) config() (map[string]string, error) {
	if r.settings != nil {
		return r.settings, nil
	}
	out, err := r.runOnce(call{args: []string{"config", "-z", "--list"}, plain: true})
	if err != nil {
		return nil, err
	}
	r.settings = map[string]string{}
	for _, entry := range splitNUL(out) {
		key, value, hasValue := strings.Cut(entry, "\n")
		if !hasValue {
			value = "true"
		}
		r.settings[key] = value
	}
	return r.settings, nil
}

func isTrue(value string) bool {
	switch strings.ToLower(value) {
	case "", "false", "no", "off", "0":
		return false
	}
	return true
}

// identity returns the owner's name and address, or kelix's where they have none.
func (r *Repo) identity() (name, email string, err error) {
	settings, err := r.config()
	return cmp.Or(settings["user.name"], "kelix"), cmp.Or(settings["user.email"], os.Getenv("EMAIL"), "kelix@localhost"), err
}

// Hook returns the path of one of the owner's hooks, or "" if they have none.
func (r *Repo) Hook(name string) (string, error) {
	dir, err := r.runOnce(call{args: []string{"rev-parse", "--path-format=absolute", "--git-path", "hooks"}, plain: true})
	if err != nil {
		return "", err
	}
	path := filepath.Join(strings.TrimSuffix(dir, "\n"), name)
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 {
		return path, nil
	}
	return "", nil
}

// Exclude keeps a path out of git status, in this clone alone.
func (r *Repo) Exclude(path string) error {
	path = globEscaper.Replace(r.fromTop(path))
	file := filepath.Join(r.CommonDir, "info", "exclude")
	if strings.Contains(readLine(file)+"\n", "/"+path+"\n") {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		return err
	}
	out, err := os.OpenFile(file, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o666)
	if err != nil {
		return err
	}
	_, err = out.WriteString("\n/" + path + "\n")
	return cmp.Or(err, out.Close())
}
