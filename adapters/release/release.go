// Package release asks a feed for the latest release of kelix.
package release

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"kelix/loop/fault"
	"kelix/planning"
)

// Release is one of a feed in GitHub's format.
type Release struct {
	Tag        string `json:"tag_name"`
	Page       string `json:"html_url"`
	Draft      bool   `json:"draft"`
	Prerelease bool   `json:"prerelease"`
}

// Compare orders two versions, with or without a v. What is no version comes first.
func Compare(a, b string) int {
	return semver.Compare(withV(a), withV(b))
}

func withV(version string) string { return "v" + strings.TrimPrefix(version, "v") }

// IsReleased tells a release's version from that of a build between releases,
// which semver would put before the release that it follows.
func IsReleased(version string) bool {
	v := withV(version)
	suffix := semver.Prerelease(v)
	return semver.IsValid(v) && semver.Build(v) == "" && !module.IsPseudoVersion(v) &&
		!strings.Contains(suffix, "-g") && !strings.HasSuffix(suffix, "-dirty") && !strings.HasSuffix(suffix, "-dev")
}

// Answer is what came of asking a feed.
type Answer struct {
	Feed    string    `json:"feed"`
	Asked   time.Time `json:"asked"`
	Latest  Release   `json:"latest"` // with no tag if there is none
	Failure string    `json:"failure,omitempty"`
}

// Check asks a feed, unless the answer kept in the file is less than a day old.
// A failure counts as an answer, so that a prompt cannot flood a feed that is down.
func Check(ctx context.Context, feed, file string) (Answer, error) {
	var answer Answer
	data, _ := os.ReadFile(file) // without one, it asks
	if json.Unmarshal(data, &answer) != nil || answer.Feed != feed || time.Since(answer.Asked).Abs() >= 24*time.Hour {
		latest, err := fetchLatest(ctx, feed)
		if ctx.Err() != nil {
			return answer, context.Cause(ctx)
		}
		if answer = (Answer{Feed: feed, Asked: time.Now(), Latest: latest}); err != nil {
			answer.Failure = planning.OneLine(err.Error(), 300)
		}
		if data, err := json.Marshal(answer); err == nil && os.MkdirAll(filepath.Dir(file), 0o700) == nil {
			_ = os.WriteFile(file, data, 0o600) // at worst it asks again
		}
	}
	if answer.Failure != "" {
		return answer, fault.New(fault.Later, "the release feed gave no answer: "+answer.Failure, "it is asked once a day; to ask sooner, remove "+file)
	}
	return answer, nil
}

func fetchLatest(ctx context.Context, feed string) (latest Release, err error) {
	const timeout, largest = 10 * time.Second, 16 << 20
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, feed, nil)
	if err != nil {
		return latest, err
	}
	request.Header.Set("Accept", "application/vnd.github+json")
	response, err := (&http.Client{Timeout: timeout}).Do(request)
	if err != nil {
		return latest, err
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusNotFound {
		return latest, nil // as GitHub answers until the first release
	}
	if response.StatusCode != http.StatusOK {
		return latest, fmt.Errorf("%s says %s", feed, response.Status)
	}
	data, err := io.ReadAll(io.LimitReader(response.Body, largest))
	if err != nil {
		return latest, err
	}
	// The feed is the list of releases, or the latest alone.
	releases := make([]Release, 1)
	if json.Unmarshal(data, &releases[0]) != nil && json.Unmarshal(data, &releases) != nil {
		return latest, fmt.Errorf("%s is not in GitHub's format", feed)
	}
	for _, r := range releases {
		if !r.Draft && !r.Prerelease && Compare(r.Tag, latest.Tag) > 0 {
			latest = r
		}
	}
	return latest, nil
}
