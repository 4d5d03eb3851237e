package rest

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"kelix/loop/fault"
)

// Refusal is an answer that is no success. It wraps the fault that it is to a caller who expects none.
type Refusal struct {
	Status  int // 429 for any rate limit
	Message string
	wait    time.Duration // until the rate limit ends, if that is known
	fault   *fault.Error
}

func (r *Refusal) Error() string { return r.fault.Error() }
func (r *Refusal) Unwrap() error { return r.fault }

// Refused returns the refusal in err if it has one of the statuses, or nil.
func Refused(err error, statuses ...int) *Refusal {
	if refusal, ok := errors.AsType[*Refusal](err); ok && slices.Contains(statuses, refusal.Status) {
		return refusal
	}
	return nil
}

// HasStatus reports whether err is a refusal with one of the statuses.
func HasStatus(err error, statuses ...int) bool { return Refused(err, statuses...) != nil }

const tryLater = "the next run tries again"

func (c Client) refusal(one call, response *http.Response) *Refusal {
	const longest = 16 << 10
	text, _ := io.ReadAll(io.LimitReader(response.Body, longest)) // the status stands without it
	r := &Refusal{Status: response.StatusCode, Message: c.shorten(messageOf(text))}
	path, _, _ := strings.Cut(one.path, "?")
	answer := strings.TrimSuffix(fmt.Sprintf("%s answered %s %s with HTTP %d: %s", c.host(), one.method, path, r.Status, r.Message), ": ")
	switch {
	case isRateLimit(response, r.Message):
		r.Status, r.wait = http.StatusTooManyRequests, waitOf(response.Header)
		r.fault = fault.New(fault.Later, c.host()+" limits the rate of calls", tryLater)
		if r.wait > 0 {
			r.fault.Cause += ", for another " + r.wait.Round(time.Second).String()
		}
	case r.Status >= 500, r.Status == http.StatusRequestTimeout:
		r.fault = fault.New(fault.Later, answer, tryLater)
	case r.Status == http.StatusUnauthorized:
		r.fault = fault.New(fault.Setup, c.host()+" refuses the token from "+c.TokenSource, "renew that token, or put another in KELIX_FORGE_TOKEN")
	case r.Status == http.StatusForbidden:
		r.fault = fault.New(fault.Setup, answer, "give the token from "+c.TokenSource+" the right to that; kelix doctor tries its rights")
	case r.Status == http.StatusNotFound:
		r.fault = fault.New(fault.Setup, answer, "check [forge] kind, url and repo, and that the token from "+c.TokenSource+" can see the repository")
	case r.Status < 400:
		target, _, _ := strings.Cut(response.Header.Get("Location"), "?")
		r.fault = fault.New(fault.Setup, c.host()+" redirects to "+c.shorten(target)+", where kelix does not follow with a token", "set [forge] url and repo to where the repository is now")
	default:
		r.fault = fault.New(fault.Owner, answer, "put that right on the forge, then run kelix again")
	}
	return r
}

// isRateLimit knows that GitHub answers 403 for most of its limits.
func isRateLimit(response *http.Response, message string) bool {
	return response.StatusCode == http.StatusTooManyRequests || response.StatusCode == http.StatusForbidden &&
		(response.Header.Get("Retry-After") != "" || response.Header.Get("X-Ratelimit-Remaining") == "0" || strings.Contains(strings.ToLower(message), "rate limit"))
}

// waitOf goes by the server's clock, and returns 0 if the server does not say.
func waitOf(header http.Header) time.Duration {
	now, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	until, err := http.ParseTime(header.Get("Retry-After"))
	if seconds, failed := strconv.ParseInt(header.Get("Retry-After"), 10, 32); failed == nil {
		until = now.Add(time.Duration(seconds) * time.Second)
	} else if err != nil {
		reset, err := strconv.ParseInt(cmp.Or(header.Get("X-Ratelimit-Reset"), header.Get("Ratelimit-Reset")), 10, 64)
		// GitHub gives the end of its hourly limit also when another limit is met.
		if err != nil || cmp.Or(header.Get("X-Ratelimit-Remaining"), "0") != "0" {
			return 0
		}
		until = time.Unix(reset, 0)
	}
	return max(until.Sub(now), time.Millisecond)
}

// messageOf finds the reason in any of the forges' forms of an error. A web page has none.
func messageOf(text []byte) string {
	var reply struct {
		Message, Error, Errors json.RawMessage
		Description            json.RawMessage `json:"error_description"`
	}
	_ = json.Unmarshal(text, &reply) // see above
	var parts []string
	for _, raw := range []json.RawMessage{reply.Message, reply.Error, reply.Description, reply.Errors} {
		part := string(raw)
		_ = json.Unmarshal(raw, &part) // a list or an object is shown as it is
		if part != "" && part != "null" && part != "[]" {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, ": ")
}

// shorten makes a server's words fit for one line of an error.
func (c Client) shorten(text string) string {
	const longest = 400
	text = strings.Join(strings.Fields(strings.ReplaceAll(text, c.Token, "[redacted]")), " ")
	return strings.ToValidUTF8(text[:min(len(text), longest)], "")
}

func (c Client) unreachable(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err // without the address, which for a log is signed
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fault.New(fault.Setup, "the certificate of "+c.host()+" is not trusted: "+err.Error(), "add its authority to this machine's, or name that in SSL_CERT_FILE")
	}
	if errors.Is(err, http.ErrSchemeMismatch) {
		return fault.New(fault.Setup, c.host()+" does not speak HTTPS", "set [forge] url")
	}
	return fault.New(fault.Later, c.host()+" does not answer: "+c.shorten(err.Error()), tryLater)
}

// Unreadable is the fault for a success whose body is not what the API describes.
func (c Client) Unreadable(path string) error {
	path, _, _ = strings.Cut(path, "?")
	return fault.New(fault.Setup, "what "+c.host()+" answered for "+path+" cannot be read", "check [forge] kind and url, and that no login page stands before the forge")
}

func (c Client) host() string {
	_, rest, _ := strings.Cut(c.Root, "://")
	host, _, _ := strings.Cut(rest, "/")
	return host
}
