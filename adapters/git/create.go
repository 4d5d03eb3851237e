package git

// Create makes a folder a repository, with its files as the first commit.
func Create(dir, subject string) (*Repo, error) {
	if _, err := (&Repo{Location: Location{Top: dir}}).run(call{args: []string{"init", "--quiet", "--initial-branch=main"}, plain: true}); err != nil {
		return nil, err
	}
	location, err := Locate(dir)
	if err != nil {
		return nil, err
	}
	r := Open(location, "")
	name, email, err := r.identity()
	if err == nil {
		_, err = r.run(call{args: []string{"add", "--all", "--force"}})
	}
	if err == nil {
		_, err = r.run(call{args: []string{"commit", "--quiet", "--message", subject}, config: []string{"user.name=" + name, "user.email=" + email}})
	}
	return r, err
}
