package web

import (
	"fmt"
	"net/http"
	"slices"
	"time"

	"kelix/loop/fault"
	"kelix/loop/overview"
)

func (d *Dashboard) serveRequirement(w http.ResponseWriter, r *http.Request) {
	traced, err := d.traceOf(r.FormValue("id"))
	if err != nil {
		d.replyError(w, err)
		return
	}
	reply(w, http.StatusOK, traced)
}

func (d *Dashboard) traceOf(id string) (overview.Traced, error) {
	p, err := d.parts.Open()
	if err != nil {
		return overview.Traced{}, err
	}
	report, err := overview.ReportOf(p, time.Now()) // the trace is the same for any span
	if err != nil {
		return overview.Traced{}, err
	}
	i := slices.IndexFunc(report.Trace, func(t overview.Traced) bool { return t.Requirement == id })
	if i < 0 {
		return overview.Traced{}, fault.New(fault.Setup, fmt.Sprintf("the roadmap has no requirement %q", id), "")
	}
	return report.Trace[i], nil
}
