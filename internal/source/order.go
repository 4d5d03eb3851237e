package source

import (
	"cmp"
	"slices"
)

const (
	maxMutants = 240
	minMutants = 40       // whatever their size
	maxBytes   = 16 << 20 // of all their texts
)

// placed is a fault with its turn among the faults of its line, then of its function, then of its file.
type placed struct {
	fault
	file                       *faultList
	inLine, inFunction, inFile int
}

// ordered builds the first mutants of all files, spread over files, functions and lines.
func ordered(files []*faultList) []Mutant {
	onlyLogging := !slices.ContainsFunc(files, func(file *faultList) bool {
		return slices.ContainsFunc(file.faults, func(f fault) bool { return !f.logging })
	})
	var all []placed
	for _, file := range files {
		all = append(all, takeTurns(file, onlyLogging)...)
	}
	slices.SortStableFunc(all, func(a, b placed) int {
		return cmp.Or(a.inLine-b.inLine, a.inFile-b.inFile, int(a.rank-b.rank))
	})
	var mutants []Mutant
	size := 0
	for _, p := range all {
		if len(mutants) == maxMutants || len(mutants) >= minMutants && size > maxBytes {
			break
		}
		text := p.file.text[:p.from] + p.with + p.file.text[p.to:]
		mutants = append(mutants, Mutant{File: p.file.path, Line: p.line, Change: p.change, Text: text})
		size += len(text)
	}
	return mutants
}

func takeTurns(file *faultList, withLogging bool) []placed {
	var all []placed
	for _, f := range file.faults {
		if withLogging || !f.logging {
			all = append(all, placed{fault: f, file: file})
		}
	}
	slices.SortStableFunc(all, func(a, b placed) int { return cmp.Or(int(a.rank-b.rank), a.from-b.from) })
	type edit struct {
		span
		with string
	}
	seen := map[edit]bool{}
	all = slices.DeleteFunc(all, func(p placed) bool {
		repeated := seen[edit{p.span, p.with}]
		seen[edit{p.span, p.with}] = true
		return repeated
	})
	lines, functions, rounds := map[int]int{}, map[[2]int]int{}, map[int]int{}
	for i := range all {
		p := &all[i]
		p.inLine = lines[p.line]
		lines[p.line]++
		p.inFunction = functions[[2]int{p.inLine, p.function}]
		functions[[2]int{p.inLine, p.function}]++
	}
	slices.SortStableFunc(all, func(a, b placed) int { return a.inFunction - b.inFunction })
	for i := range all {
		all[i].inFile = rounds[all[i].inLine]
		rounds[all[i].inLine]++
	}
	return all
}
