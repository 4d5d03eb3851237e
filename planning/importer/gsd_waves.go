package importer

import (
	"cmp"
	"slices"
	"strconv"

	"kelix/markdown"
	"kelix/markdown/lazy"
)

var (
	waveLabel = lazy.Regexp(`(?i)^[^\pL\pN]*wave\s+(\d{1,4})\b`)
	waveTag   = lazy.Regexp(`(?i)[(\[]wave:?\s*(\d{1,4})\b`)
)

// waveOf returns the wave that a plan's line names or stands under, or "".
func waveOf(part section, b checkbox) string {
	if m := waveTag().FindStringSubmatch(b.text); m != nil {
		return m[1]
	}
	for _, line := range slices.Backward(part.lines[:b.Line.Number-part.line-1]) {
		if m := waveLabel().FindStringSubmatch(line.Text); m != nil && !markdown.IsCheckbox(line.Text) {
			return m[1]
		}
	}
	return ""
}

func (g *gsdReader) setWave(plan *task, wave string) {
	if n, err := strconv.Atoi(wave); err == nil {
		g.waves[plan] = n
	}
}

// linkWaves has a plan that names no dependency wait for the earlier waves of
// its phase.
func (g *gsdReader) linkWaves(p *phase) {
	plans := slices.DeleteFunc(g.tasksOf(p), func(t *task) bool { _, ok := g.waves[t]; return !ok })
	slices.SortStableFunc(plans, func(a, b *task) int { return cmp.Compare(g.waves[b], g.waves[a]) })
	for _, plan := range plans {
		if len(plan.deps) > 0 {
			continue
		}
		// A plan that waits for its earlier waves stands for them too.
		floor := -1
		for _, other := range plans {
			if wave := g.waves[other]; wave < g.waves[plan] && wave >= floor {
				plan.after = append(plan.after, other)
				if len(other.deps) == 0 && !other.done {
					floor = wave
				}
			}
		}
	}
}
