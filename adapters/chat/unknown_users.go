package chat

import (
	"maps"
	"sync"
	"time"

	"kelix/adapters/chat/channel"
	"kelix/adapters/chat/say"
	"kelix/planning"
)

// unknownUsers are those off the allow list who were answered lately.
type unknownUsers struct {
	sync.Mutex
	answered map[string]time.Time
}

// mayAnswer allows one answer a day to each, and only a few in all.
func (s *unknownUsers) mayAnswer(name string) bool {
	const period, most = 24 * time.Hour, 20
	s.Lock()
	defer s.Unlock()
	maps.DeleteFunc(s.answered, func(_ string, at time.Time) bool { return time.Since(at) > period })
	if _, had := s.answered[name]; had || len(s.answered) >= most {
		return false
	}
	if s.answered == nil {
		s.answered = map[string]time.Time{}
	}
	s.answered[name] = time.Now()
	return true
}

// refuseUnknownUser tells an unknown user their own ID, which the owner needs to add them.
func (b *bridge) refuseUnknownUser(service channel.Channel, in channel.Incoming) {
	name := service.Name() + ":" + in.User
	if in.InGroup || b.stopping.Err() != nil || !b.unknownUsers.mayAnswer(name) {
		return
	}
	b.Log(planning.OneLine(name, 100) + " is not on the allow list.")
	card := channel.Card{Tone: channel.Bad, Title: "kelix", Text: say.Stranger.In(say.English, in.User) + "\n" + say.Stranger.In(say.Chinese, in.User)}
	go func() {
		_, _ = service.Send(b.stopping, in.User, card) // nothing depends on it
	}()
}
