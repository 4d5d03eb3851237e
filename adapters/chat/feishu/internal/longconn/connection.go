package longconn

import (
	"context"
	"encoding/json"
	"net/http"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gorilla/websocket"
)

const (
	defaultPingSeconds = 120
	mostPingSeconds    = 24 * 60 * 60
	pongTimeout        = 5 * time.Second
	writeTimeout       = 10 * time.Second
)

// Handler takes an event. A card's callback has a result, which is JSON. After an
// error, Feishu delivers the event again.
type Handler func(event []byte) (result []byte, err error)

// config comes with the endpoint, and again with any pong. It also says when to
// connect again, which is left to the caller.
type config struct{ PingInterval int64 }

type connection struct {
	socket  *websocket.Conn
	writing sync.Mutex
	service uint64
	parts   partialEvents
	// In seconds: the interval that the server asked for last, and the one that is running.
	nextInterval, interval atomic.Int64
}

func newConnection(socket *websocket.Conn, service uint64, first config) *connection {
	socket.SetReadLimit(mostBytes)
	c := &connection{socket: socket, service: service}
	c.nextInterval.Store(defaultPingSeconds)
	c.configure(first)
	c.interval.Store(c.nextInterval.Load())
	return c
}

func (c *connection) configure(given config) {
	if given.PingInterval > 0 {
		c.nextInterval.Store(min(given.PingInterval, mostPingSeconds))
	}
}

// serve returns the first reason for which the connection ended.
func (c *connection) serve(ctx context.Context, disconnect context.CancelCauseFunc, handle Handler) error {
	var pinging sync.WaitGroup
	pinging.Go(func() { disconnect(c.ping(ctx)) })
	disconnect(c.read(ctx, handle))
	pinging.Wait()
	return context.Cause(ctx)
}

func (c *connection) ping(ctx context.Context) error {
	for {
		c.interval.Store(c.nextInterval.Load())
		if err := c.write(frame{service: c.service, method: methodControl, headers: []header{{"type", "ping"}}}); err != nil {
			return err
		}
		select {
		case <-time.After(time.Duration(c.interval.Load()) * time.Second):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (c *connection) read(ctx context.Context, handle Handler) error {
	for ctx.Err() == nil {
		// Writes still succeed when the other side is gone, so two missing pongs must tell.
		if err := c.socket.SetReadDeadline(time.Now().Add(2*time.Duration(c.interval.Load())*time.Second + pongTimeout)); err != nil {
			return err
		}
		kind, data, err := c.socket.ReadMessage()
		if err != nil {
			return err
		}
		// What cannot be read cannot be answered either, and is no reason to lose the connection.
		if got, ok := decodeFrame(data); ok && kind == websocket.BinaryMessage {
			if err := c.receive(got, handle); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

func (c *connection) receive(got frame, handle Handler) error {
	switch kind := got.header("type"); {
	case got.method == methodControl && kind == "pong":
		var given config
		if json.Unmarshal(got.payload, &given) == nil {
			c.configure(given)
		}
	case got.method == methodData && kind == "event":
		if event, whole := c.parts.join(got, time.Now()); whole {
			return c.write(replyFrame(got, event, handle))
		}
	}
	return nil
}

// replyFrame is the frame that completed the event, with the handler's outcome and its time.
func replyFrame(last frame, event []byte, handle Handler) frame {
	outcome := struct {
		Code    int               `json:"code"`
		Headers map[string]string `json:"headers"`
		Data    []byte            `json:"data"`
	}{Code: http.StatusInternalServerError}
	start := time.Now()
	if result, err := handle(event); err == nil {
		outcome.Code, outcome.Data = http.StatusOK, result
	}
	last.headers = append(last.headers, header{"biz_rt", strconv.FormatInt(time.Since(start).Milliseconds(), 10)})
	last.payload, _ = json.Marshal(outcome) // nothing in it can fail
	return last
}

func (c *connection) write(f frame) error {
	c.writing.Lock()
	defer c.writing.Unlock()
	if err := c.socket.SetWriteDeadline(time.Now().Add(writeTimeout)); err != nil {
		return err
	}
	return c.socket.WriteMessage(websocket.BinaryMessage, f.encode())
}
