package account

import (
	"slices"
	"time"

	"kelix/adapters/chat/say"
)

const (
	contextFile = "context.json"
	version     = 1
)

// Context is where a user is, and what they prefer.
type Context struct {
	Version     int         `json:"schema_version"`
	Current     string      `json:"current_project"`
	Recent      []string    `json:"recent_projects"` // the latest first
	LastActive  time.Time   `json:"last_active"`
	Preferences Preferences `json:"preferences"`
}

// Preferences are a user's own settings.
type Preferences struct {
	Language say.Language `json:"language"`
}

// contextSchema is the part of the file that every version has.
type contextSchema struct {
	Version int `json:"schema_version"`
}

func (c Context) isValid() bool { return c.Version > 0 }

// Use makes a project the current one.
func (c *Context) Use(project string) {
	const remembered = 5
	others := slices.DeleteFunc(slices.Clone(c.Recent), func(name string) bool { return name == project })
	c.Current, c.Recent = project, append([]string{project}, others[:min(len(others), remembered-1)]...)
}

// Context returns the user's.
func (a *Account) Context() Context {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	return a.context()
}

func (a *Account) context() Context {
	if a.unsaved != nil {
		return *a.unsaved
	}
	var c Context
	if found, err := read[contextSchema](a.path(contextFile)); err == nil && found.Version > version {
		a.warn(a.path(contextFile) + " is from a newer kelix, and is left as it is; changes last until the bridge stops")
		c, _ = read[Context](a.path(contextFile)) // the fields that still fit are of use
		a.unsaved = &c
	} else {
		c = readOrBackup[Context](a, contextFile)
	}
	if c.Preferences.Language != say.Chinese {
		c.Preferences.Language = say.English
	}
	c.Version, c.Recent = version, append([]string{}, c.Recent...)
	return c
}

// Change edits the context, and notes that the user is active.
func (a *Account) Change(edit func(*Context)) error {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	c := a.context()
	c.LastActive = time.Now().UTC().Truncate(time.Second)
	if edit(&c); a.unsaved != nil {
		a.unsaved = &c
		return nil
	}
	return writeWithBackup(a.path(contextFile), c)
}
