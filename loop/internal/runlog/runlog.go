// Package runlog is where a worker's words go: events and transcripts, with no secret in them.
package runlog

import (
	"kelix/loop/event"
	"kelix/loop/project"
	"kelix/loop/secret"
	"kelix/planning"
)

// Transcripts keeps the output of agents and checks.
type Transcripts interface {
	Transcript(subject, step string) project.Transcript
	ReadTranscript(path string) string
}

// Log is one worker's.
type Log struct {
	Transcripts
	Report  func(event.Event)
	Secrets secret.Set
}

// Line makes a text fit to be shown on one line.
func (l Log) Line(text string, limit int) string {
	return planning.OneLine(l.Secrets.Scrub(text), limit)
}

// StartStep reports a step, and returns the transcript for its output.
func (l Log) StartStep(subject string, step event.Step, command string) project.Transcript {
	transcript := l.Transcript(subject, string(step))
	l.Report(event.StepStarted{Step: step, Command: command, Transcript: transcript.Path()})
	return transcript
}
