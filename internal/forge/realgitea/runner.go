package realgitea

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"kelix/internal/forge/standin"
)

// FailActionsJob plays a runner with the label "test": it takes the next job of Gitea
// Actions, prints a line and fails.
func (r Repository) FailActionsJob(line string) error {
	var registration struct{ Token string }
	if err := r.Call(standin.Owner, http.MethodPost, "/repos/"+r.Name+"/actions/runners/registration-token", nil, &registration); err != nil {
		return err
	}
	var reply struct {
		Runner struct{ UUID, Token string }
		Task   struct{ ID string }
	}
	call := func(method string, body Object) error {
		sent, _ := json.Marshal(body) // it has only plain values
		request, err := http.NewRequest(http.MethodPost, r.URL+"/api/actions/runner.v1.RunnerService/"+method, bytes.NewReader(sent))
		if err != nil {
			return err
		}
		request.Header = http.Header{"Content-Type": {"application/json"}, "X-Runner-Uuid": {reply.Runner.UUID}, "X-Runner-Token": {reply.Runner.Token}}
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		if response.StatusCode != http.StatusOK {
			return fmt.Errorf("the runner's %s: %s", method, response.Status)
		}
		return json.NewDecoder(response.Body).Decode(&reply)
	}
	if err := call("Register", Object{"name": "test", "token": registration.Token, "labels": []string{"test"}}); err != nil {
		return err
	}
	if err := eventually(func() error {
		if err := call("FetchTask", Object{}); err != nil || reply.Task.ID == "" {
			return errors.Join(err, errors.New("there is no job"))
		}
		return nil
	}); err != nil {
		return err
	}
	return errors.Join(
		call("UpdateLog", Object{"taskId": reply.Task.ID, "rows": []Object{{"time": time.Now(), "content": line}}, "noMore": true}),
		call("UpdateTask", Object{"state": Object{"id": reply.Task.ID, "result": "RESULT_FAILURE", "stoppedAt": time.Now()}}),
	)
}
