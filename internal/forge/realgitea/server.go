// Package realgitea runs Gitea itself on loopback, for tests. It has the users of package
// standin, and its repositories have the stand-in's methods for what people do.
package realgitea

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"kelix/internal/forge/standin"
)

// Admin is the server's administrator.
const Admin = "keeper"

const settings = `WORK_PATH = %[1]s
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %[2]d
ROOT_URL = http://127.0.0.1:%[2]d/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 30000
[security]
INSTALL_LOCK = true
[indexer]
ISSUE_INDEXER_TYPE = db
[queue]
TYPE = channel
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Warn
`

// Server is a running Gitea.
type Server struct {
	URL    string
	Tokens map[string]string // by login

	program, home, password string
	repositories            atomic.Int32
}

// Start runs the Gitea that make test-real installs until the test and its subtests end, or
// skips the test. That takes some seconds, so cases should share one. More is added to its app.ini.
func Start(tb testing.TB, more string) *Server {
	tb.Helper()
	s := &Server{program: filepath.Join(os.Getenv("KELIX_REAL"), "gitea", "bin", "gitea"), password: rand.Text(), Tokens: map[string]string{}}
	if _, err := os.Stat(s.program); err != nil || os.Getenv("KELIX_REAL") == "" {
		tb.Skip("there is no Gitea under $KELIX_REAL; make test-real installs it where micromamba is on PATH")
	}
	if err := s.start(tb, more); err != nil {
		tb.Fatal(err)
	}
	return s
}

func (s *Server) start(tb testing.TB, more string) error {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	s.URL = "http://" + free.Addr().String()
	if s.home, err = os.MkdirTemp("", "kelix-gitea-"); err != nil { //nolint:usetesting // another user could not enter the test's own folder
		return err
	}
	tb.Cleanup(func() { os.RemoveAll(s.home) })
	ini := filepath.Join(s.home, "app.ini")
	err = os.WriteFile(ini, []byte(fmt.Sprintf(settings, s.home, free.Addr().(*net.TCPAddr).Port)+more), 0o600)
	if os.Geteuid() == 0 {
		err = errors.Join(err, os.Chown(s.home, nobody, nobody), os.Chown(ini, nobody, nobody))
	}
	if err := errors.Join(err, free.Close()); err != nil {
		return err
	}
	for _, args := range [][]string{
		{"migrate"},
		{"admin", "user", "create", "--admin", "--username", Admin, "--password", s.password, "--email", Admin + "@example.com", "--must-change-password=false"},
	} {
		if out, err := s.command(args...).CombinedOutput(); err != nil {
			return fmt.Errorf("gitea %s: %w: %s", args[0], err, out)
		}
	}
	web := s.command("web")
	if err := web.Start(); err != nil {
		return err
	}
	tb.Cleanup(func() { _, _ = syscall.Kill(-web.Process.Pid, syscall.SIGKILL), web.Wait() })
	if err := eventually(func() error { return s.Call("", http.MethodGet, "/version", nil, nil) }); err != nil {
		return err
	}
	if s.Tokens[Admin], err = s.NewToken(Admin, "all"); err != nil {
		return err
	}
	return errors.Join(s.addUser(standin.Owner), s.addUser(standin.Bot), s.addUser(standin.Mate), s.addUser(standin.Stranger))
}

// Gitea refuses to run as root.
const nobody = 65534

func (s *Server) command(args ...string) *exec.Cmd {
	cmd := exec.Command(s.program, append([]string{"--config", filepath.Join(s.home, "app.ini")}, args...)...)
	cmd.Dir, cmd.Env = s.home, []string{"HOME=" + s.home, "USER=nobody", "PATH=" + filepath.Dir(s.program) + ":/usr/bin:/bin"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if os.Geteuid() == 0 {
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	return cmd
}

// Object is a JSON object.
type Object = map[string]any

func (s *Server) addUser(login string) (err error) {
	err = s.Call(Admin, http.MethodPost, "/admin/users", Object{"username": login, "email": login + "@example.com", "password": s.password, "must_change_password": false}, nil)
	if err == nil {
		s.Tokens[login], err = s.NewToken(login, "all")
	}
	return err
}

// NewToken makes a user a token with scopes such as read:issue.
func (s *Server) NewToken(login string, scopes ...string) (string, error) {
	var made struct{ SHA1 string }
	err := s.send(login, s.password, http.MethodPost, "/users/"+login+"/tokens", Object{"name": rand.Text(), "scopes": scopes}, &made)
	return made.SHA1, err
}

// Call calls the API as a user. The body and the reply may be nil.
func (s *Server) Call(login, method, path string, body, reply any) error {
	return s.send(login, s.Tokens[login], method, path, body, reply)
}

func (s *Server) send(login, password, method, path string, body, reply any) error {
	sent, err := json.Marshal(body)
	if err != nil {
		return err
	}
	request, err := http.NewRequest(method, s.URL+"/api/v1"+path, bytes.NewReader(sent))
	if err != nil {
		return err
	}
	if request.Header.Set("Content-Type", "application/json"); login != "" {
		request.SetBasicAuth(login, password)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if response.StatusCode >= 300 {
		return fmt.Errorf("%s %s as %s: HTTP %d: %s", method, path, login, response.StatusCode, text)
	} else if err != nil || reply == nil {
		return err
	}
	return json.Unmarshal(text, reply)
}

// GitURL returns a repository's git address, with the login of a user in it.
func (s *Server) GitURL(login, repo string) string {
	return strings.Replace(s.URL, "//", "//"+login+":"+s.Tokens[login]+"@", 1) + "/" + repo + ".git"
}

// eventually is for what Gitea does in the background.
func eventually(try func() error) error {
	for deadline := time.Now().Add(90 * time.Second); ; time.Sleep(100 * time.Millisecond) {
		if err := try(); err == nil || time.Now().After(deadline) {
			return err
		}
	}
}
