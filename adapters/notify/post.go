package notify

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const longestReply = 16 << 10

// refusalStatuses are the statuses that one message may get and the next not.
var refusalStatuses = []int{
	http.StatusBadRequest, http.StatusForbidden, http.StatusNotAcceptable, http.StatusConflict, http.StatusRequestEntityTooLarge,
	http.StatusUnsupportedMediaType, http.StatusUnprocessableEntity, http.StatusInternalServerError,
}

func (c Channel) post(ctx context.Context, body []byte, header http.Header) *failure {
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.target, bytes.NewReader(body))
	if err != nil {
		return &failure{cause: "its URL cannot be used"}
	}
	request.Header = header
	request.Header.Set("User-Agent", "kelix")
	// A redirect would hand the message, and the URL as its referrer, to someone else.
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return &failure{cause: describeNetworkError(ctx, err)}
	}
	defer response.Body.Close()
	reply, _ := io.ReadAll(io.LimitReader(response.Body, longestReply)) // the status stands without it
	failed := c.checkResponse(response, reply)
	if failed != nil {
		// An error page often repeats the path that was asked for.
		const shortestPiece = 4
		for _, piece := range append(c.urlParts(shortestPiece), request.URL.Hostname()) {
			failed.reply = strings.ReplaceAll(failed.reply, piece, "[redacted]")
		}
	}
	return failed
}

func (c Channel) checkResponse(response *http.Response, reply []byte) *failure {
	status := response.StatusCode
	failed := &failure{cause: fmt.Sprintf("it answered with HTTP %d", status), reply: string(reply), refused: slices.Contains(refusalStatuses, status)}
	switch {
	case status/100 == 2 && c.checkReply != nil:
		return c.checkReply(reply)
	case status/100 == 2:
		return nil
	case status/100 == 3:
		failed.cause, failed.reply = failed.cause+", and kelix follows no redirect; set the URL that it leads to", ""
	case status == http.StatusTooManyRequests:
		failed.wait = time.Second
		if seconds, err := strconv.ParseFloat(response.Header.Get("Retry-After"), 64); err == nil && seconds > 0 {
			failed.wait = time.Duration(min(seconds, time.Hour.Seconds()) * float64(time.Second))
		}
	}
	return failed
}

const tooSlow = "it did not answer in time"

// describeNetworkError has words of its own, since those of net/http quote the URL.
func describeNetworkError(ctx context.Context, err error) string {
	if ctx.Err() != nil {
		return tooSlow
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return "its host cannot be found"
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return "its certificate is not trusted"
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return "it cannot be reached: " + errno.Error()
	}
	return "the connection to it failed"
}
