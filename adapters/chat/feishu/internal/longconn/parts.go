package longconn

import (
	"bytes"
	"slices"
	"strconv"
	"time"
)

const (
	partTimeout = 5 * time.Second
	// Feishu's longest message has 150 KB. It delivers again what is dropped here.
	mostBytes      = 8 << 20 // in one frame, and in all unfinished events together
	mostParts      = 1024
	mostUnfinished = 64
)

// partialEvents holds the events of which only some frames have come, the one that has waited longest first.
type partialEvents struct{ events []partialEvent }

type partialEvent struct {
	id       string
	payloads [][]byte // nil for those that are missing
	expires  time.Time
}

// join returns the frame's event, if this frame completes it.
func (p *partialEvents) join(f frame, now time.Time) (event []byte, whole bool) {
	count, _ := strconv.Atoi(f.header("sum")) // an event that is not split may have neither
	index, _ := strconv.Atoi(f.header("seq"))
	if count <= 1 {
		return f.payload, true
	}
	if count > mostParts || index < 0 || index >= count {
		return nil, false
	}
	p.events = slices.DeleteFunc(p.events, func(e partialEvent) bool { return now.After(e.expires) })
	e := p.remove(f.header("message_id"))
	if len(e.payloads) != count {
		e.payloads = make([][]byte, count)
	}
	e.payloads[index] = append([]byte{}, f.payload...) // a copy, or all of the frame would be held
	if !slices.ContainsFunc(e.payloads, func(payload []byte) bool { return payload == nil }) {
		return bytes.Join(e.payloads, nil), true
	}
	e.expires = now.Add(partTimeout)
	p.events = append(p.events, e)
	for len(p.events) > mostUnfinished || p.size() > mostBytes {
		p.events = slices.Delete(p.events, 0, 1)
	}
	return nil, false
}

// remove returns an event without parts if none has that ID.
func (p *partialEvents) remove(id string) partialEvent {
	for i, e := range p.events {
		if e.id == id {
			p.events = slices.Delete(p.events, i, i+1)
			return e
		}
	}
	return partialEvent{id: id}
}

func (p *partialEvents) size() (total int) {
	for _, e := range p.events {
		total += len(e.id)
		for _, payload := range e.payloads {
			total += len(payload)
		}
	}
	return total
}
