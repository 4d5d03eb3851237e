package event

import "encoding/json"

var decoders = []func(name string, data []byte) Event{
	decodeAs[AttemptStarted], decodeAs[GateStarted], decodeAs[TipCheckStarted], decodeAs[StepStarted], decodeAs[Activity], decodeAs[AgentEnded], decodeAs[CommandEnded],
	decodeAs[Waiting], decodeAs[Landed], decodeAs[AttemptFailed], decodeAs[Deferred], decodeAs[Blocked], decodeAs[PhaseClosed], decodeAs[GateFailed], decodeAs[Notice],
	decodeAs[RoleStarted], decodeAs[RoleEnded], decodeAs[Proposed], decodeAs[Held], decodeAs[Asked], decodeAs[Reopened], decodeAs[Flaky], decodeAs[Trouble], decodeAs[Undone], decodeAs[ContextUsed],
}

func (AttemptStarted) Name() string  { return "attempt_started" }
func (GateStarted) Name() string     { return "gate_started" }
func (TipCheckStarted) Name() string { return "tip_check_started" }
func (StepStarted) Name() string     { return "step_started" }
func (Landed) Name() string          { return "landed" }
func (AttemptFailed) Name() string   { return "attempt_failed" }
func (Deferred) Name() string        { return "deferred" }
func (Blocked) Name() string         { return "blocked" }
func (PhaseClosed) Name() string     { return "phase_closed" }
func (GateFailed) Name() string      { return "gate_failed" }
func (Notice) Name() string          { return "notice" }
func (Activity) Name() string        { return "activity" }
func (AgentEnded) Name() string      { return "agent_ended" }
func (CommandEnded) Name() string    { return "command_ended" }
func (Waiting) Name() string         { return "waiting" }
func (RoleStarted) Name() string     { return "role_started" }
func (RoleEnded) Name() string       { return "role_ended" }
func (Proposed) Name() string        { return "proposed" }
func (Held) Name() string            { return "held" }
func (Asked) Name() string           { return "asked" }
func (Reopened) Name() string        { return "reopened" }
func (Flaky) Name() string           { return "flaky" }
func (Undone) Name() string          { return "undone" }
func (ContextUsed) Name() string     { return "context_used" }

func decodeAs[E Event](name string, data []byte) Event {
	var e E
	if e.Name() != name || json.Unmarshal(data, &e) != nil {
		return nil
	}
	return e
}

// Decode returns the event that a journal's line holds, or nil for one that is
// damaged or from a later version.
func Decode(name string, data []byte) Event {
	for _, decode := range decoders {
		if e := decode(name, data); e != nil {
			return e
		}
	}
	return nil
}
