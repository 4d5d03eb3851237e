package channel_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"kelix/adapters/chat/channel"
)

func TestEveryToneAndPartOfACardIsShown(t *testing.T) {
	onEachChannel(t, func(r *fixture) {
		for tone, card := range []channel.Card{
			{}, {Title: "只有标题"}, {Text: "only text 🎉"}, {Output: "  T1  done\n T10  held"},
			{Title: "第二阶段 🚀", Text: "完成 👩‍👩‍👧", Output: "任务  状态"},
		} {
			card.Tone = channel.Tone(tone)
			r.contains(r.show(card).Text, card.Title, card.Text, card.Output)
		}
		r.contains(r.show(channel.Card{Output: "\x1b[31mred\x1b[0m\x00 \xff\r\nnext"}).Text, "red \uFFFD\nnext")
	})
}

func TestMarkupAndMentionsStayText(t *testing.T) {
	onEachChannel(t, func(r *fixture) {
		for _, text := range []string{
			"😀 *a* __b__ [c](http://d) <b>e</b> &lt; `f` @everyone /new-project",
			`<at id=all></at> <at user_id="all">all</at>`,
			"```\n**out of the block**\n```",
		} {
			if got := r.show(channel.Card{Title: text, Text: text, Output: text}).Text; strings.Count(got, text) < 2 {
				r.Errorf("%q reads %q", text, got)
			}
		}
		crowd := strings.Repeat("@someone ", 150) + "."
		r.contains(r.show(channel.Card{Text: crowd}).Text, crowd)
	})
}

func TestAnOversizedCardIsCutBetweenCharacters(t *testing.T) {
	onEachChannel(t, func(r *fixture) {
		for _, character := range []string{"x", "汉", "👩‍👩‍👧", `"`, "<"} {
			long := strings.Repeat(character, 40_000)
			got := r.show(channel.Card{
				Tone: channel.Bad, Title: long, Text: "Why it failed.", Output: "FIRST" + long + "LAST", Buttons: choiceButtons(),
			})
			r.contains(got.Text, "Why it failed.", "FIRST"+character, character+"\n[… ", " cut …]\n"+character, character+"LAST")
			if rest := strings.ReplaceAll(got.Text, character, ""); len(rest) > 100 || strings.ContainsAny(rest, "\uFFFD\u200d👩👧") {
				r.Errorf("%q was split: %.200q", character, rest)
			}
			if len(got.Text) < 4000 || len(got.Buttons) != 2 {
				r.Errorf("%q: only %d bytes and %d buttons are left", character, len(got.Text), len(got.Buttons))
			}
		}
	})
}

func TestButtonsBeyondTheLimits(t *testing.T) {
	onEachChannel(t, func(r *fixture) {
		var row []channel.Button
		for i := range 150 {
			row = append(row, channel.Button{Label: strings.Repeat("😀", 100), Value: fmt.Sprintf("%064d", i)})
		}
		r.contains(r.show(channel.Card{Text: strings.Repeat("长", 50_000), Buttons: [][]channel.Button{{}, row}}).Text, "110 buttons cut")
		row[0].Value += "0"
		if _, err := r.bot.Send(r.Context(), r.user, channel.Card{Buttons: [][]channel.Button{row}}); err == nil {
			r.Error("a value of 65 bytes was sent")
		}
	})
}

func TestANewProcessUpdatesACard(t *testing.T) {
	onEachChannel(t, func(r *fixture) {
		id := r.show(channel.Card{Title: "Running", Buttons: choiceButtons()}).ID
		r.restart()
		for range 2 {
			r.must(r.bot.Update(r.Context(), r.user, id, channel.Card{Title: "Done"}))
		}
		if got := r.Messages(r.user); len(got) != 1 || got[0].Text != "Done" || len(got[0].Buttons) > 0 {
			r.Errorf("got %+v", got)
		}
		if r.bot.Update(r.Context(), r.user, id+"0", channel.Card{Title: "Done"}) == nil {
			r.Error("a card that does not exist was updated")
		}
	})
}

func TestFastUpdatesKeepToTheRate(t *testing.T) {
	onEachChannel(t, func(r *fixture) {
		id := r.show(channel.Card{Text: "0"}).ID
		for i := range 8 {
			r.must(r.bot.Update(r.Context(), r.user, id, channel.Card{Text: fmt.Sprint(i + 1)}))
		}
		r.contains(r.Messages(r.user)[0].Text, "8")
	})
}

func TestARefusalForRateIsWaitedOut(t *testing.T) {
	onEachChannel(t, func(r *fixture) {
		start := time.Now()
		r.Throttle(1)
		id := r.show(channel.Card{Text: "first"}).ID
		r.Throttle(1)
		r.must(r.bot.Update(r.Context(), r.user, id, channel.Card{Text: "second"}))
		if got := r.Messages(r.user); len(got) != 1 || got[0].Text != "second" || time.Since(start) < 2*time.Second {
			r.Errorf("got %+v after %v", got, time.Since(start))
		}
	})
}

func TestOneUsersLimitDelaysNoOther(t *testing.T) {
	onEachChannel(t, func(r *fixture) {
		defer r.Hold(r.user)()
		waiting, giveUp := context.WithCancel(r.Context())
		defer giveUp()
		held := make(chan error, 1)
		go func() {
			_, err := r.bot.Send(waiting, r.user, channel.Card{Text: "held"})
			held <- err
		}()
		r.await("a refusal", func() bool { return r.Refusals() > 0 })
		ctx, cancel := context.WithTimeout(r.Context(), waitTimeout)
		defer cancel()
		var others sync.WaitGroup
		for n := range 40 {
			others.Go(func() {
				user := r.User(n + 2)
				_, err := r.bot.Send(ctx, user, channel.Card{Text: user})
				if got := r.Messages(user); err != nil || len(got) != 1 || got[0].Text != user {
					r.Errorf("%s got %+v, %v", user, got, err)
				}
			})
		}
		others.Wait()
		giveUp()
		if err := receive(r, held); !errors.Is(err, context.Canceled) {
			r.Errorf("the held card ended with %v", err)
		}
	})
}
