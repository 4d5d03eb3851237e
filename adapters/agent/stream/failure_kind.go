package stream

import (
	"regexp"
	"slices"
	"strconv"
	"sync"

	"kelix/markdown/lazy"
)

// Kind sorts failures by what should be done about them.
type Kind int

// The kinds of failure.
const (
	Unknown Kind = iota
	Limited
	Unavailable // overloaded, or out of reach
	Login
	NoCredit
	UnknownModel
	TooLong
	OverBudget
	Other
)

type failureRule struct {
	kind     Kind
	statuses []int
	words    *regexp.Regexp
}

// The first rule that fits decides. Services answer 429 for a lack of credit
// too, and 400 for nearly anything, so the narrow rules come first.
var failureRules = sync.OnceValue(func() []failureRule {
	words := func(pattern string) *regexp.Regexp { return regexp.MustCompile(`(?i)` + pattern) }
	return []failureRule{
		{TooLong, nil, words(`too long|ran out of room|context ?(window|length)|hit a token limit|token count .*exceeds|maximum length`)},
		{NoCredit, []int{402}, words(`quota exceeded\. check your plan|insufficient[_ ](quota|balance|credits?|funds)|credit balance|credits are depleted|out of credits`)},
		{Login, []int{401, 403}, words(`unauthori[sz]ed|api key (is )?(not valid|expired|missing)|(invalid|incorrect|missing) (api key|authentication|bearer)|not logged in|(log|sign) ?in again|refresh token|` +
			`authentication ?(required|failed|error)|no (api key|authentication)|AccessDenied`)},
		{UnknownModel, []int{404}, words(`model.{0,80}(not found|does not exist|not supported)|model_not_found|(unknown|invalid|cannot use this) model`)},
		{Limited, []int{429}, words(`usage limit|rate.?limit|too many requests|hit your .{0,20}limit|request limit|throttl|exhausted|quota`)},
		{Unavailable, []int{408}, words(`overloaded|high demand|at capacity|service ?unavailable|\[unavailable\]|bad gateway|internal ?server ?(error|exception)|having trouble responding|litellm\.Timeout|` +
			`connection ?(error|refused|reset|failed|closed)|(unable to|cannot) connect|error sending request|stream disconnected|fetch failed|network|request timed out|E(CONN\w+|NOTFOUND|AI_AGAIN|TIMEDOUT)`)},
	}
})

var statusInText = lazy.Regexp(`(?i)(?:status|code|API Error)\W{1,3}([45]\d\d)\b`)

// Classify returns the failure's kind.
func (f Failure) Classify() Kind {
	const serverError = 500
	if f.Kind != Unknown {
		return f.Kind
	}
	if m := statusInText().FindStringSubmatch(f.Message); m != nil && f.Status == 0 {
		f.Status, _ = strconv.Atoi(m[1]) // the pattern allows only digits
	}
	for _, rule := range failureRules() {
		if rule.words.MatchString(f.Message) || slices.Contains(rule.statuses, f.Status) {
			return rule.kind
		}
	}
	if f.Status >= serverError {
		return Unavailable
	}
	return Other
}
