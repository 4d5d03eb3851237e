package longconn

import (
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strconv"
	"testing"
	"time"
)

// goldenFrames returns the frames in the golden files that follow a word.
func goldenFrames(tb testing.TB, word string) (frames [][]byte) {
	files, _ := filepath.Glob("../../testdata/*.golden") // the pattern is sound
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			tb.Fatal(err)
		}
		for _, line := range regexp.MustCompile(`(?m)^`+word+` (.*)`).FindAllStringSubmatch(string(text), -1) {
			data, err := strconv.Unquote(line[1])
			if err != nil {
				tb.Fatal(err)
			}
			frames = append(frames, []byte(data))
		}
	}
	if len(frames) == 0 {
		tb.Fatalf("no golden file has %q", word)
	}
	return frames
}

func TestTheSDKsFramesAreEncodedToTheSameBytes(t *testing.T) {
	for _, data := range goldenFrames(t, "client sends") {
		if got, ok := decodeFrame(data); !ok || string(got.encode()) != string(data) {
			t.Errorf("%q became %q, %v", data, got.encode(), ok)
		}
	}
}

func TestAFrameOfTooManyHeadersIsNotRead(t *testing.T) {
	for count, want := range map[int]bool{mostHeaders: true, mostHeaders + 1: false} {
		if _, ok := decodeFrame(frame{headers: make([]header, count)}.encode()); ok != want {
			t.Errorf("%d headers: read is %v", count, ok)
		}
	}
}

func FuzzFrame(f *testing.F) {
	for _, data := range goldenFrames(f, "send") {
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		got, ok := decodeFrame(data)
		if !ok {
			return
		}
		if again, ok := decodeFrame(got.encode()); !ok || !reflect.DeepEqual(again, got) {
			t.Errorf("%+v became %+v, %v", got, again, ok)
		}
		if event, whole := new(partialEvents).join(got, time.Time{}); whole && string(event) != string(got.payload) {
			t.Errorf("%+v gave the event %q", got, event)
		}
	})
}
