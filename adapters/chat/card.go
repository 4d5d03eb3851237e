package chat

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"kelix/adapters/chat/account"
	"kelix/adapters/chat/channel"
	"kelix/adapters/chat/say"
	"kelix/loop/prompt"
)

// A page and a card's text together stay within what every service takes whole.
const pageBytes, textBytes, rowsPerCard = 2800, 1000, 10

// pendingButton is a button before its action is stored.
type pendingButton struct {
	label  string
	action account.Action
}

func (t *turn) translate(phrase say.Phrase, blanks ...string) string {
	return phrase.In(t.language, blanks...)
}

func (t *turn) newButton(action account.Action, label say.Phrase, blanks ...string) pendingButton {
	return pendingButton{t.translate(label, blanks...), action}
}

func (t *turn) card(tone channel.Tone, text, output string) channel.Card {
	title := t.project.Name
	if title == "" {
		title = "kelix"
	}
	if t.command != "" {
		title += " · " + t.command
	}
	return channel.Card{Tone: tone, Title: title, Text: t.secrets.Scrub(text), Output: t.secrets.Scrub(output)}
}

func (t *turn) storeAction(action account.Action) (reference string, err error) {
	action.User, action.Project = t.name, t.project
	return t.account.Offer(action)
}

func (t *turn) send(card channel.Card, rows [][]pendingButton) error {
	for _, row := range rows {
		var buttons []channel.Button
		for _, o := range row {
			reference, err := t.storeAction(o.action)
			if err != nil {
				return err
			}
			buttons = append(buttons, channel.Button{Label: o.label, Value: reference})
		}
		card.Buttons = append(card.Buttons, buttons)
	}
	_, err := t.channel.Send(t.sending, t.id, card)
	return err
}

func (t *turn) tell(tone channel.Tone, phrase say.Phrase, blanks ...string) error {
	return t.show(tone, t.translate(phrase, blanks...), "")
}

// show sends one card. Of a long output it has the first page, says how much is
// left, and offers that.
func (t *turn) show(tone channel.Tone, text, output string, rows ...[]pendingButton) error {
	const longestKept = 4 << 20
	if len(output) > longestKept {
		output = prompt.Excerpt(output, longestKept)
	}
	text, output = withShortText(text, output)
	// A secret that a page break had split would not be found.
	page, rest := firstPage(t.secrets.Scrub(strings.TrimRight(output, "\n")))
	if rest != "" {
		text = strings.TrimSpace(text + "\n" + t.translate(say.Cut, strconv.Itoa(strings.Count(rest, "\n")+1)))
		rows = append(slices.Clone(rows), []pendingButton{t.newButton(account.Action{Kind: showMore, Text: rest}, say.More)})
	}
	return t.send(t.card(tone, text, page), rows)
}

// showWhole sends as many cards as it takes, with the buttons after all that
// they are about.
func (t *turn) showWhole(tone channel.Tone, text, output string, rows [][]pendingButton) error {
	text, output = withShortText(text, output)
	output = t.secrets.Scrub(strings.TrimRight(output, "\n"))
	for {
		var page string
		var some [][]pendingButton
		if page, output = firstPage(output); output == "" {
			n := min(len(rows), rowsPerCard)
			some, rows = rows[:n], rows[n:]
		}
		if err := t.send(t.card(tone, text, page), some); err != nil || output == "" && len(rows) == 0 {
			return err
		}
	}
}

// withShortText moves a long text to the output, which comes in pages and so is never cut.
func withShortText(text, output string) (short, paged string) {
	if len(text) <= textBytes {
		return text, output
	}
	return "", strings.TrimSuffix(text+"\n\n"+output, "\n\n")
}

func firstPage(text string) (page, rest string) {
	if text = strings.ToValidUTF8(text, "?"); len(text) <= pageBytes {
		return text, ""
	}
	if end := strings.LastIndexByte(text[:pageBytes], '\n'); end > pageBytes/2 {
		return text[:end], text[end+1:]
	}
	end := pageBytes
	for !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end], text[end:]
}
