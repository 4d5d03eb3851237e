package awake

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

func TestSlowReaderIsNoPause(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := Start()
		defer w.Stop()
		time.Sleep(time.Minute)
		if got := w.Elapsed(); got != time.Minute {
			t.Errorf("a minute counts as %s", got)
		}
	})
}

func TestGapCountsLittleButNeverNothing(t *testing.T) {
	w := &Stopwatch{last: time.Now().Add(-time.Hour)}
	if got := w.Elapsed(); got != longestGap {
		t.Errorf("an hour without a tick counts as %s, want %s", got, longestGap)
	}
}

func TestLimitsAreReached(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		ctx, cancel := WithTimeout(t.Context(), time.Minute)
		defer cancel()
		AfterFunc(time.Second, func() { t.Error("a timer that was stopped has fired") })()
		if Wait(ctx.Done(), time.Second) || !Wait(ctx.Done(), time.Hour) || time.Since(began) != time.Minute || !errors.Is(context.Cause(ctx), context.DeadlineExceeded) {
			t.Errorf("after %s the cause is %v", time.Since(began), context.Cause(ctx))
		}
	})
}
