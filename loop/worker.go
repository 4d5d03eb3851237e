package loop

import (
	"context"
	"errors"
	"slices"

	"kelix/loop/event"
	"kelix/loop/fault"
	"kelix/loop/internal/runlog"
	"kelix/loop/project"
	"kelix/loop/site"
)

// worker is a site and a handle on the repository, with which one job at a time is done.
// Only the session's goroutine changes it, and only while it has no job.
type worker struct {
	session *session
	number  int
	log     runlog.Log
	job     *job // that it is doing in a goroutine of its own

	open        func(launcher string) site.Site
	launchers   []string // the first is in use; none for this machine
	local, site site.Site
	repo        project.Repository
}

func newWorker(ctx context.Context, s *session, number int, launchers []string) *worker {
	p := s.project
	return &worker{
		session: s, number: number, launchers: launchers,
		log:  runlog.Log{Transcripts: p.Store, Secrets: p.Secrets, Report: func(e event.Event) { s.reporter.report(number, e) }},
		open: func(launcher string) site.Site { return p.Site(ctx, launcher, number) },
	}
}

// openSite gives the worker its site, unless it has one. That starts nothing yet.
func (w *worker) openSite() {
	if w.repo == nil {
		w.repo = w.session.project.Repo // one without NewHandle must be safe for concurrent use
		if repo, ok := w.repo.(interface{ NewHandle() project.Repository }); ok {
			w.repo = repo.NewHandle()
		}
	}
	if w.site == nil {
		w.local = w.open("")
		if w.site = w.local; len(w.launchers) > 0 {
			w.site = w.open(w.launchers[0])
		}
	}
}

func (w *worker) closeSite() {
	if w.site != nil && len(w.launchers) > 0 {
		w.local.Close()
	}
	if w.site != nil {
		w.site.Close()
	}
	w.site = nil
}

// recoverLostSite moves a worker that has lost its site on to the next launcher, and a
// later step finds its job still to be done. Any other error is returned as it is.
func (s *session) recoverLostSite(w *worker, err error) error {
	lost, isLost := errors.AsType[*site.LostError](err)
	if !isLost {
		return err
	}
	scrub, hint := s.project.Secrets.Scrub, "keep whatever clears the state folder away from it"
	w.log.Report(event.Notice{Text: "a worker is lost, at no cost in attempts: " + scrub(lost.Cause)})
	if w.closeSite(); len(w.launchers) > 0 {
		w.launchers, hint = slices.Concat(w.launchers[1:], w.launchers[:1]), "try [workers] launcher by hand"
	}
	w.openSite()
	if s.lostSites++; s.lostSites > 2*(len(s.workers)+len(w.launchers)) {
		return fault.New(fault.Later, "the workers keep getting lost: "+scrub(lost.Cause), hint+"; no attempt was charged").With(scrub(lost.Output))
	}
	return nil
}

// ask has the session's goroutine do something, and waits for that.
func (w *worker) ask(do func() error) error {
	if w.job == nil {
		return do() // this is that goroutine
	}
	answer := make(chan error)
	w.session.requests <- func() { answer <- do() }
	return <-answer
}
