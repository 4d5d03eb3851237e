package feishu

import (
	"strings"

	"kelix/adapters/chat/channel"
	"kelix/adapters/chat/fit"
)

const (
	// Feishu takes 30 KB, counted on the request, where the card is a string
	// inside JSON. It warns that styles grow on its side, hence the margin.
	largestCard  = 28_000
	buttonsInRow = 3
)

// cardJSON is a card in Feishu's schema 2.0.
type cardJSON struct {
	Schema string `json:"schema"`
	Config struct {
		UpdateMulti   bool `json:"update_multi"` // without it a card cannot be patched
		EnableForward bool `json:"enable_forward"`
	} `json:"config"`
	Header *header `json:"header,omitempty"`
	Body   struct {
		Elements []element `json:"elements"`
	} `json:"body"`
}

type header struct {
	Title    *element `json:"title"`
	Template string   `json:"template"`
}

type element struct {
	Tag       string     `json:"tag"`
	Content   string     `json:"content,omitempty"`
	Text      *element   `json:"text,omitempty"`
	Type      string     `json:"type,omitempty"`
	Width     string     `json:"width,omitempty"`
	FlexMode  string     `json:"flex_mode,omitempty"`
	Columns   []element  `json:"columns,omitempty"`
	Elements  []element  `json:"elements,omitempty"`
	Behaviors []behavior `json:"behaviors,omitempty"`
}

type behavior struct {
	Type  string      `json:"type"`
	Value buttonValue `json:"value"`
}

// buttonValue is an object because Feishu's callback takes nothing else.
type buttonValue struct {
	Button string `json:"button"`
}

func render(card channel.Card) (string, error) {
	card, err := fit.Card(card, buttonsInRow, func(card channel.Card) bool {
		return len(encode(requestBody{"content": compose(card)})) <= largestCard
	})
	if err != nil {
		return "", err
	}
	return compose(card), nil
}

func compose(card channel.Card) string {
	out := cardJSON{Schema: "2.0"}
	out.Config.UpdateMulti = true
	if card.Title != "" {
		out.Header = &header{Title: plainText(card.Title), Template: colour(card.Tone)}
	}
	elements := []element{}
	if card.Text != "" {
		elements = append(elements, element{Tag: "div", Text: plainText(card.Text)})
	}
	if card.Output != "" {
		elements = append(elements, codeBlock(card.Output))
	}
	for _, row := range card.Buttons {
		elements = append(elements, buttonRow(row))
	}
	out.Body.Elements = elements
	return string(encode(out))
}

func plainText(text string) *element { return &element{Tag: "plain_text", Content: text} }

func colour(tone channel.Tone) string {
	switch tone {
	case channel.Working:
		return "blue"
	case channel.Good:
		return "green"
	case channel.NeedsYou:
		return "orange"
	case channel.Bad:
		return "red"
	default:
		return "grey"
	}
}

// codeBlock is a code block, the only thing that aligns columns. A block has no
// escapes, so text that could end it, or be read as a mention, goes unaligned.
func codeBlock(text string) element {
	lower := strings.ToLower(text)
	for _, markup := range []string{"```", "<at", "<person"} {
		if strings.Contains(lower, markup) {
			return element{Tag: "div", Text: plainText(text)}
		}
	}
	return element{Tag: "markdown", Content: "```\n" + text + "\n```"}
}

// buttonRow flows, so that a narrow screen wraps the row and cuts no label.
func buttonRow(buttons []channel.Button) element {
	row := element{Tag: "column_set", FlexMode: "flow"}
	for _, button := range buttons {
		row.Columns = append(row.Columns, element{Tag: "column", Width: "auto", Elements: []element{{
			Tag: "button", Type: "primary", Text: plainText(button.Label),
			Behaviors: []behavior{{Type: "callback", Value: buttonValue{button.Value}}},
		}}})
	}
	return row
}
