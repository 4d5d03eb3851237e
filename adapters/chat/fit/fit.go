// Package fit cuts a card down to what a chat service takes.
package fit

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	"github.com/rivo/uniseg"

	"kelix/adapters/chat/channel"
)

const (
	longestTitle = 200 // in code points, as is longestLabel
	longestLabel = 60
	mostButtons  = 40
	// No service takes this many bytes, so the search need not look further.
	largestPart = 32 << 10
)

// Card returns the card with as much of its text and output as fits. The longer
// of the two loses first, and loses its middle: a log ends with what went wrong.
func Card(card channel.Card, buttonsInRow int, fits func(channel.Card) bool) (channel.Card, error) {
	rows, dropped, err := fitButtons(card.Buttons, buttonsInRow)
	if err != nil {
		return card, err
	}
	card.Buttons, card.Title = rows, fitLine(card.Title, longestTitle)
	card.Text, card.Output = strings.TrimSpace(printable(card.Text)), printable(card.Output)
	if dropped > 0 {
		card.Text = strings.TrimSpace(fmt.Sprintf("%s\n[… %d buttons cut …]", card.Text, dropped))
	}
	if card.Title+card.Text+card.Output == "" {
		card.Text = "…"
	}
	if max(len(card.Text), len(card.Output)) <= largestPart && fits(card) {
		return card, nil
	}
	text, output := middleTruncator(card.Text), middleTruncator(card.Output)
	within := func(size int) channel.Card {
		card.Text, card.Output = text(size), output(size)
		return card
	}
	return within(sort.Search(largestPart, func(size int) bool { return !fits(within(size + 1)) })), nil
}

func fitButtons(rows [][]channel.Button, inRow int) (kept [][]channel.Button, dropped int, err error) {
	room := mostButtons
	for _, row := range rows {
		take := min(len(row), room)
		room, dropped = room-take, dropped+len(row)-take
		row = slices.Clone(row[:take])
		for i, button := range row {
			if size := len(button.Value); size == 0 || size > channel.LongestValue {
				return nil, 0, fmt.Errorf("the button %q has a value of %d bytes, and needs 1 to %d",
					button.Label, size, channel.LongestValue)
			}
			row[i].Label = cmp.Or(fitLine(button.Label, longestLabel), "…")
		}
		kept = slices.AppendSeq(kept, slices.Chunk(row, inRow))
	}
	return kept, dropped, nil
}

// printable drops what a service would refuse or show as rubbish.
func printable(text string) string {
	text = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, ansi.Strip(strings.ToValidUTF8(text, "\uFFFD")))
	return strings.TrimLeft(strings.TrimRightFunc(text, unicode.IsSpace), "\n")
}

func fitLine(text string, longest int) string {
	text = strings.Join(strings.Fields(printable(text)), " ")
	length := 0
	for characters := uniseg.NewGraphemes(text); characters.Next(); {
		if length += utf8.RuneCountInString(characters.Str()); length > longest {
			start, _ := characters.Positions()
			return text[:start] + "…"
		}
	}
	return text
}

// middleTruncator returns a function that keeps at most size bytes from the two ends of
// the text. A flag or a family of emoji is one character, and is never split.
func middleTruncator(text string) func(size int) string {
	bounds := []int{0}
	for rest, state := text, -1; rest != ""; {
		_, rest, _, state = uniseg.FirstGraphemeClusterInString(rest, state)
		bounds = append(bounds, len(text)-len(rest))
	}
	return func(size int) string {
		if len(text) <= size {
			return text
		}
		head := sort.SearchInts(bounds, size/2+1) - 1
		tail := sort.SearchInts(bounds, len(text)-size/2)
		return fmt.Sprintf("%s\n[… %d characters cut …]\n%s", text[:bounds[head]], tail-head, text[bounds[tail]:])
	}
}
