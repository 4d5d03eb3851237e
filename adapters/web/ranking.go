package web

import (
	"time"

	"kelix/loop/overview"
	"kelix/loop/project"
	"kelix/planning"
)

// spans are how far back the page can look, by the names that it asks for. Zero is to the start.
var spans = map[string]time.Duration{defaultSpan: 24 * time.Hour, "7d": 7 * 24 * time.Hour, "all": 0}

const defaultSpan = "24h"

// ranking is the report's ranked view, in the parts that the first screen has.
type ranking struct {
	NeedsOwner []entry           `json:"needs_you"`
	ToRead     []overview.Entry  `json:"to_read"`
	Clean      []overview.Entry  `json:"clean"`
	Spend      overview.Effort   `json:"spend"`
	Schedule   overview.Schedule `json:"schedule"`
	Graded     bool              `json:"graded"`
}

// entry has what the page chooses buttons by. Its first reasons are the causes of its needs.
type entry struct {
	overview.Entry
	Needs []planning.Blocker `json:"needs"`
}

func entryOf(e overview.Entry) entry { return entry{e, append([]planning.Blocker{}, e.Needs...)} }

func rankingOf(p *project.Project, span time.Duration) (*ranking, error) {
	since := time.Unix(0, 0)
	if span > 0 {
		since = time.Now().Add(-span)
	}
	report, err := overview.ReportOf(p, since)
	if err != nil {
		return nil, err
	}
	r := &ranking{
		NeedsOwner: []entry{}, ToRead: append([]overview.Entry{}, report.ToRead()...), Clean: report.Clean,
		Spend: report.Spend, Schedule: report.Schedule, Graded: report.Graded,
	}
	for _, e := range report.NeedsOwner() {
		r.NeedsOwner = append(r.NeedsOwner, entryOf(e))
	}
	return r, nil
}
