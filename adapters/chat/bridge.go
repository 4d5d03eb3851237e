// Package chat runs projects from a chat service. It knows commands, users and
// cards, and holds no project's state: each command is a kelix process.
package chat

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"kelix/adapters/chat/account"
	"kelix/adapters/chat/channel"
	"kelix/adapters/chat/setup"
	"kelix/adapters/chat/workspace"
	"kelix/adapters/proc"
	"kelix/loop/fault"
	"kelix/loop/secret"
)

// Options are what a bridge is made of.
type Options struct {
	Config   *setup.Config
	Channels []channel.Channel
	Version  string
	Keeper   []string // kelix's arguments that keep the job whose folder follows
	Log      func(string)
}

type bridge struct {
	Options
	self         string
	secrets      secret.Set
	users        map[string]*user
	unknownUsers unknownUsers
	busy         sync.Map // the activeRun of each project that has one, by its path

	// stopping ends all waiting. Sending goes on a little longer, so that a
	// command which has acted can still say so.
	stopping, sending context.Context
	working           sync.WaitGroup
}

// Serve runs the bridge until the context ends. Long commands go on after that.
func Serve(ctx context.Context, options Options) (err error) {
	const grace = 3 * time.Second
	b := &bridge{Options: options, users: map[string]*user{}, secrets: secret.From(os.Environ()).With(options.Config.Secrets()...)}
	if b.self, err = os.Executable(); err != nil {
		return err
	}
	if err := unsetSecrets(b.Config.Secrets()); err != nil {
		return fmt.Errorf("keeping the bots' secrets from agents: %w", err)
	}
	lock, err := lockRoot(b.Config.Root)
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := b.addUsers(); err != nil {
		return err
	}
	// Only a warning, as the projects that exist do not need it.
	if err := b.Config.CheckTemplate(); err != nil && b.Config.Template != "" {
		b.Log(err.Error())
	}
	// The channels know a plain cancellation, and would report a signal as a failure.
	stopping, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	defer context.AfterFunc(ctx, stop)()
	sending, stopSending := context.WithCancel(context.WithoutCancel(ctx))
	defer stopSending()
	context.AfterFunc(stopping, func() { time.AfterFunc(grace, stopSending) })
	b.stopping, b.sending = stopping, sending

	for _, u := range b.users {
		u.resumeRuns()
	}
	for _, u := range b.users {
		b.working.Go(u.serve)
		b.working.Go(u.watch)
	}
	failures := make([]error, len(b.Channels))
	for i, service := range b.Channels {
		b.working.Go(func() {
			defer stop()
			b.Log("Listening on " + service.Name() + ".")
			if err := service.Listen(stopping, func(in channel.Incoming) { b.receive(service, in) }); err != nil && stopping.Err() == nil {
				failures[i] = b.channelError(service, err)
			}
		})
	}
	b.working.Wait()
	return errors.Join(failures...)
}

func (b *bridge) channelError(service channel.Channel, err error) error {
	hint := fmt.Sprintf("check [%s] in the config, and the secret that it names", service.Name())
	if known, ok := errors.AsType[*fault.Error](err); ok && known.Hint != "" {
		hint = known.Hint
	}
	return fault.New(fault.Setup, b.secrets.Scrub(err.Error()), hint)
}

// unsetSecrets takes the secrets out of the environment that every command
// inherits, under whatever names they are there.
func unsetSecrets(secrets []string) error {
	const shortestTelling = 12 // a shorter one may be in another value by chance
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		if slices.ContainsFunc(secrets, func(s string) bool {
			return strings.TrimSpace(value) == s || len(s) >= shortestTelling && strings.Contains(value, s)
		}) {
			if err := os.Unsetenv(name); err != nil {
				return err
			}
		}
	}
	return proc.Conceal()
}

func lockRoot(root string) (*flock.Flock, error) {
	lock := flock.New(filepath.Join(root, ".lock"))
	locked, err := false, os.MkdirAll(root, 0o700)
	if err == nil {
		locked, err = lock.TryLock()
	}
	switch {
	case err != nil:
		return nil, fault.New(fault.Setup, "cannot use the root: "+err.Error(), "set root to a folder that this user can write")
	case !locked:
		return nil, fault.New(fault.Later, "another bridge is at work in "+root, "stop it first, or set another root")
	}
	return lock, nil
}

func (b *bridge) addUsers() error {
	for _, service := range b.Channels {
		for _, id := range b.Config.Allowed()[service.Name()] {
			name := service.Name() + ":" + id
			stored, err := account.Open(filepath.Join(b.Config.Root, ".users", workspace.Folder(name)), b.Log)
			if err != nil {
				return err
			}
			b.users[name] = &user{
				bridge: b, id: id, name: name, channel: service, account: stored, inboxChanged: make(chan struct{}, 1),
				projects: workspace.Workspace{Root: b.Config.Root, User: name, Shared: b.Config.Projects},
			}
		}
	}
	return nil
}

// receive stores a message, for its user's own goroutine to act on.
func (b *bridge) receive(service channel.Channel, in channel.Incoming) {
	u := b.users[service.Name()+":"+in.User]
	if u == nil {
		b.refuseUnknownUser(service, in)
		return
	}
	if _, _, isCommand := parseMessage(in.Text); in.InGroup && in.Button == "" && !isCommand {
		return // talk among people
	}
	in.Text = b.secrets.Scrub(in.Text) // before it is stored, or reaches a plan
	u.warn(u.account.Receive(in))
	select {
	case u.inboxChanged <- struct{}{}:
	default:
	}
}

// sleep waits, and is false if the bridge stops first.
func (b *bridge) sleep(d time.Duration) bool {
	select {
	case <-b.stopping.Done():
		return false
	case <-time.After(d):
		return true
	}
}
