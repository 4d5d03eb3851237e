package source

import (
	"math"
	"strconv"
	"strings"
)

// literal adds the fault for a number, a string or a truth value, which keeps its type. The lead goes before both
// sides of the change's name. A label is a literal that must differ from the others in its switch or map.
func (l *faultList) literal(r rank, at span, lead string, label bool) {
	old := l.text[at.from:at.to]
	if strings.Contains(old, "\n") {
		l.longString(at)
		return
	}
	if !l.wrote(at.from) {
		return
	}
	if with := l.otherLiteral(old, label); with != "" {
		l.add(r, at, with, lead+short(old)+" to "+lead+short(with))
	}
}

func (l *faultList) otherLiteral(old string, label bool) string {
	switch {
	case old == "":
		return ""
	case among(old, "true false True False"):
		return map[string]string{"true": "false", "false": "true", "True": "False", "False": "True"}[old]
	case old[0] >= '0' && old[0] <= '9' || old[0] == '.':
		with := otherNumber(old)
		for tries := 0; label && l.numbers[with] && tries < 1000; tries++ {
			with = otherNumber(with)
		}
		return with
	case old[0] == '/':
		if end := strings.LastIndex(old, "/"); end > 0 {
			return "/(?!)(?:" + old[1:end] + ")" + old[end:] // matches nothing
		}
		return ""
	default:
		return l.otherString(old)
	}
}

var numberParts = pattern(`^(0[xX][\da-fA-F_]+|0[bBoO][\d_]+|[\d_]*)(.*)$`)

// otherNumber adds one to the whole part, and keeps any fraction and suffix.
func otherNumber(old string) string {
	parts := numberParts().FindStringSubmatch(old)
	whole, rest := strings.ReplaceAll(parts[1], "_", ""), parts[2]
	if whole == "" {
		return "1" + rest
	}
	n, err := strconv.ParseUint(whole, 0, 64)
	if err != nil {
		return ""
	}
	switch n {
	case math.MaxInt8, math.MaxUint8, math.MaxInt16, math.MaxUint16, math.MaxInt32, math.MaxUint32, math.MaxInt64, math.MaxUint64:
		n-- // one more may not fit the type
	default:
		n++
	}
	if strings.ContainsAny(whole, "xX") {
		return whole[:2] + strconv.FormatUint(n, 16) + rest
	}
	return strconv.FormatUint(n, 10) + rest
}

// content returns where the text between a string's quotes is.
func content(literal string) (inner span, ok bool) {
	open := strings.IndexAny(literal, "\"'`")
	if open < 0 || strings.Trim(literal[:open], "rRbBfFuUc#@$") != "" {
		return span{}, false
	}
	quote := literal[open : open+1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(literal[open:], triple) && !strings.Contains(literal[:open], "#") {
		quote = triple
	}
	body, closed := strings.CutSuffix(strings.TrimRight(literal, "#"), quote)
	inner = span{open + len(quote), len(body)}
	return inner, closed && inner.from <= inner.to
}

// otherString replaces all of a plain string, so that a test which looks for a part of it notices. One with
// placeholders keeps them, since compilers check them against the arguments.
func (l *faultList) otherString(old string) string {
	inner, ok := content(old)
	if !ok {
		return ""
	}
	text, with := old[inner.from:inner.to], "x"
	if text == with {
		with = "y"
	}
	isChar := l.chars && old[inner.from-1] == '\''
	if !isChar && strings.ContainsAny(text, `%{$\(`) {
		with += text
	}
	return old[:inner.from] + with + old[inner.to:]
}

// longString adds a letter to each written line of a string of several lines.
func (l *faultList) longString(at span) {
	inner, ok := content(l.text[at.from:at.to])
	if !ok {
		return
	}
	offset, depth := at.from+inner.from, 0
	for line := range strings.Lines(l.text[offset : at.from+inner.to]) {
		if text := strings.TrimSpace(line); text != "" && depth <= 0 {
			start := offset + strings.Index(line, text)
			l.add(wrongLiteral, span{start, start}, "x", short(text)+" to "+short("x"+text))
		}
		if l.family == python && strings.ContainsAny(l.text[at.from:at.from+inner.from], "fF") || strings.Contains(line, "${") || depth > 0 {
			depth += strings.Count(line, "{") - strings.Count(line, "}") // a line may start inside an interpolation
		}
		offset += len(line)
	}
}
