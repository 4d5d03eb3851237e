package web

import (
	"encoding/json"
	"errors"
	"net/http"

	"kelix/loop/fault"
	"kelix/loop/overview"
	"kelix/loop/secret"
)

// problem is an error as the page shows it.
type problem struct {
	Cause string `json:"cause"`
	Hint  string `json:"hint,omitempty"`
}

func problemOf(err error, secrets secret.Set) *problem {
	if known, ok := errors.AsType[*fault.Error](err); ok {
		return &problem{Cause: secrets.Scrub(known.Cause), Hint: secrets.Scrub(known.Hint)}
	}
	return &problem{Cause: secrets.Scrub(err.Error())}
}

func reply[T taskDetail | overview.Traced | actionResult | *problem](w http.ResponseWriter, status int, body T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // a client that has gone needs no answer
}

func (d *Dashboard) replyError(w http.ResponseWriter, err error) {
	status := http.StatusInternalServerError
	switch {
	case fault.Is(err, fault.Setup):
		status = http.StatusBadRequest
	case fault.Is(err, fault.Owner), fault.Is(err, fault.Later):
		status = http.StatusConflict
	}
	reply(w, status, problemOf(err, d.parts.Secrets))
}
