package terminal

import (
	"cmp"
	"fmt"

	"kelix/loop/project"
	"kelix/planning"
)

// Requests prints all that waits on the forge.
func (s *Screen) Requests(waiting []project.OpenRequest) {
	for _, line := range requestLines(waiting, len(waiting)) {
		s.Say("%s", line)
	}
	if len(waiting) == 0 {
		s.Say("No request is open. With [forge], kelix loop opens one for the work that it finishes.")
	}
}

const fewRequests = 4

// requestLines names so many open requests at most, and then the work that is to follow them.
func requestLines(waiting []project.OpenRequest, most int) []string {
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
