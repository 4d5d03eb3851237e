package memory

import (
	"cmp"
	"math"
	"slices"

	"kelix/markdown"
)

const (
	bulletCost = len("- \n")
	// lengthWeight keeps a long lesson from winning by its many words alone.
	lengthWeight = 0.02
)

// Relevant returns the lessons that bear most on a task, best first, and then
// the newest of the rest. As bullets, they take at most budget bytes.
func Relevant(text, about string, budget int) []string {
	lessons := lessonsIn(markdown.Parse(text))
	scores := score(lessons, about)
	order := make([]int, len(lessons))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), cmp.Compare(b, a)) })

	var chosen []string
	seen := map[string]bool{}
	for _, i := range order {
		cost := len(lessons[i]) + bulletCost
		if cost > budget {
			continue
		}
		if key := lessonKey(withoutTask(lessons[i])); !seen[key] {
			seen[key] = true
			chosen, budget = append(chosen, lessons[i]), budget-cost
		}
	}
	return chosen
}

// score adds up, for each lesson, the rarity of the terms that it shares with
// the task.
func score(lessons []string, about string) []float64 {
	words, wanted := termCache{}, map[string]int{}
	for term := range words.terms(about) {
		if _, ok := wanted[term]; !ok {
			wanted[term] = len(wanted)
		}
	}
	holders := make([][]int, len(wanted))
	lengths := make([]int, len(lessons))
	for i, lesson := range lessons {
		for term := range words.terms(lesson) {
			lengths[i]++
			if t, ok := wanted[term]; ok && (len(holders[t]) == 0 || holders[t][len(holders[t])-1] != i) {
				holders[t] = append(holders[t], i)
			}
		}
	}
	scores := make([]float64, len(lessons))
	for _, holding := range holders {
		rarity := math.Log(float64(len(lessons)+1) / (float64(len(holding)) + 0.5))
		for _, i := range holding {
			scores[i] += rarity / (1 + lengthWeight*float64(lengths[i]))
		}
	}
	return scores
}
