// Package setup reads the chat bridge's config.
package setup

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"kelix/adapters/chat/workspace"
	"kelix/loop/config"
	"kelix/loop/fault"
	"kelix/planning"
)

// Config is the file's content, with absolute paths.
type Config struct {
	Root      string                      `toml:"root"`
	Template  string                      `toml:"template"`
	Community string                      `toml:"community"`
	Projects  map[string]workspace.Shared `toml:"projects"`
	Telegram  *Telegram                   `toml:"telegram"`
	Feishu    *Feishu                     `toml:"feishu"`

	file string
}

// Service is what every channel's table has.
type Service struct {
	Allow  []string `toml:"allow"`
	APIURL string   `toml:"api_url"`
	Secret string   `toml:"-"` // from the environment
}

// Telegram is the [telegram] table.
type Telegram struct {
	Service
	TokenEnv string `toml:"token_env"`
}

// Feishu is the [feishu] table.
type Feishu struct {
	Service
	AppID     string `toml:"app_id"`
	SecretEnv string `toml:"app_secret_env"`
}

// Load reads and checks a config, and the secrets that it names.
func Load(file string) (*Config, error) {
	c := &Config{file: file}
	source, err := os.ReadFile(file)
	if err != nil {
		return nil, fault.New(fault.Setup, "cannot read the bridge's config: "+err.Error(), "give --config a TOML file, as docs/guides/chat.md shows")
	}
	meta, err := toml.Decode(string(source), c)
	if err != nil {
		return nil, fault.New(fault.Setup, file+": "+strings.TrimPrefix(err.Error(), "toml: "), `mend that line; names and IDs stand in quotes, as in allow = ["1001"]`)
	}
	if unknown := meta.Undecoded(); len(unknown) > 0 {
		keys := strings.Fields("root template community projects path users telegram feishu token_env allow api_url app_id app_secret_env")
		last := unknown[0][len(unknown[0])-1]
		keys = slices.DeleteFunc(keys, func(key string) bool { return key == last })
		return nil, c.problem(unknown[0].String(), "is no key of the bridge", planning.Suggest(last, keys, "remove it, or move it to its table; docs/reference/chat.md has the keys"))
	}
	for _, check := range []func() error{c.checkPaths, c.checkServices, c.checkProjects} {
		if err := check(); err != nil {
			return nil, err
		}
	}
	return c, nil
}

// Allowed returns the IDs that may use each channel, by its name.
func (c *Config) Allowed() map[string][]string {
	allowed := map[string][]string{}
	for name, service := range c.services() {
		allowed[name] = slices.Compact(slices.Sorted(slices.Values(service.Allow)))
	}
	return allowed
}

// Secrets returns those of the bots.
func (c *Config) Secrets() (values []string) {
	for _, service := range c.services() {
		values = append(values, service.Secret)
	}
	return values
}

type service struct {
	*Service
	key, variable string // of its secret
}

func (c *Config) services() map[string]service {
	services := map[string]service{}
	if c.Telegram != nil {
		services["telegram"] = service{&c.Telegram.Service, "token_env", c.Telegram.TokenEnv}
	}
	if c.Feishu != nil {
		services["feishu"] = service{&c.Feishu.Service, "app_secret_env", c.Feishu.SecretEnv}
	}
	return services
}

func (c *Config) problem(key, cause, hint string) error {
	return fault.New(fault.Setup, fmt.Sprintf("%s: %s %s", c.file, key, cause), hint)
}

func (c *Config) absolute(key, path string) (string, error) {
	if path == "~" || strings.HasPrefix(path, "~/") {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", c.problem(key, "starts with ~, but HOME is not set", "write the whole path")
		}
		path = home + path[1:]
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(c.file), path)
	}
	return filepath.Abs(path)
}

func (c *Config) checkPaths() (err error) {
	if c.Root == "" {
		return c.problem("root", "is not set", `name the folder for projects before any table, as in root = "~/kelix-workspaces"`)
	}
	if c.Root, err = c.absolute("root", c.Root); err != nil || c.Template == "" {
		return err
	}
	if c.Template, err = c.absolute("template", c.Template); err != nil {
		return err
	}
	source, err := os.ReadFile(c.Template)
	if err != nil {
		return c.problem("template", "cannot be read: "+err.Error(), "name a kelix.toml with an agent and [verify] commands")
	}
	if problems := planning.Errors(config.Parse(c.Template, string(source)).Problems); len(problems) > 0 {
		return c.problem("template", "has an error: "+problems[0].String(), problems[0].Hint)
	}
	return nil
}

func (c *Config) checkServices() error {
	services := c.services()
	if len(services) == 0 {
		return c.problem("[telegram] or [feishu]", "is needed", "add one, as docs/guides/chat.md shows")
	}
	if c.Feishu != nil && c.Feishu.AppID == "" {
		return c.problem("feishu.app_id", "is not set", "copy it from the app's credentials")
	}
	for _, name := range slices.Sorted(maps.Keys(services)) {
		s := services[name]
		s.Secret = strings.TrimSpace(os.Getenv(s.variable))
		switch odd := slices.IndexFunc(s.Allow, func(id string) bool { return !workspace.ValidName(id) }); {
		case len(s.Allow) == 0:
			return c.problem(name+".allow", "is empty", "list the IDs of those who may use the bridge")
		case odd >= 0:
			return c.problem(name+".allow", fmt.Sprintf("has %q, which is no user's ID", s.Allow[odd]), `write IDs alone, as in "1001" or "ou_xxx"`)
		case s.APIURL != "" && !config.IsURL(s.APIURL):
			return c.problem(name+".api_url", "is no URL", "start it with https://, or leave it empty")
		case s.Secret == "": // the key's value is not shown, as it may be the secret itself
			return c.problem(name+"."+s.key, "names no variable that is set", "put the secret in an environment variable, and write that variable's name here")
		}
	}
	return nil
}

func (c *Config) checkProjects() (err error) {
	allowed := c.Allowed()
	for _, name := range slices.Sorted(maps.Keys(c.Projects)) {
		key, project := "projects."+name, c.Projects[name]
		switch {
		case !workspace.ValidName(name):
			return c.problem(key, "has a name that chat cannot use", "use letters, digits, - and _")
		case project.Path == "":
			return c.problem(key+".path", "is not set", "name the repository's folder")
		case len(project.Users) == 0:
			return c.problem(key+".users", "is empty", `list who may use it, as in ["telegram:1001"]`)
		}
		if project.Path, err = c.absolute(key+".path", project.Path); err != nil {
			return err
		}
		if _, err := os.Stat(filepath.Join(project.Path, ".git")); err != nil {
			return c.problem(key+".path", "is no repository: "+err.Error(), "name the top folder of a git checkout")
		}
		for _, user := range project.Users {
			if service, id, _ := strings.Cut(user, ":"); !slices.Contains(allowed[service], id) {
				return c.problem(key+".users", fmt.Sprintf("has %q, who is on no allow list", user), `write CHANNEL:ID, as in "telegram:1001", and add the ID to that channel's allow`)
			}
		}
		c.Projects[name] = project
	}
	return nil
}
