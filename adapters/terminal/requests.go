package terminal

import (
	"cmp"
	"fmt"

	"kelix/loop/project"
	"kelix/planning"
)

// requests returns a few lines on what waits on the forge, with the open requests first.
func (s *Screen) requests(waiting []project.OpenRequest) []string {
	const most = 4
	if len(waiting) == 0 {
		return nil
	}
	var urls []string
	tasks := map[string][]string{}
	for _, request := range waiting {
		if request.URL != "" && tasks[request.URL] == nil {
			urls = append(urls, request.URL)
		}
		tasks[request.URL] = append(tasks[request.URL], cmp.Or(request.Task, "the plan"))
	}
	var rows [][]string
	for _, url := range urls[:min(most, len(urls))] {
		rows = append(rows, []string{"", planning.List(tasks[url]), safeText(url)})
	}
	lines := append([]string{"Waiting on the forge:"}, table(rows)...)
	if len(urls) > most {
		lines = append(lines, fmt.Sprintf("  and %d more", len(urls)-most))
	}
	if later := tasks[""]; len(later) > 0 {
		lines = append(lines, "  done, and still to be offered: "+planning.List(later))
	}
	return lines
}
