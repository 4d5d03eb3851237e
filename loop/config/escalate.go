package config

import "slices"

// ExecutorChoice returns the model or profile for an attempt at a task that names a model,
// or "", and has failed so often. It is "" for the executor's own settings.
func (c Config) ExecutorChoice(taskModel string, failed int) string {
	if taskModel != "" || failed == 0 {
		return taskModel
	}
	steps := append([]string{""}, c.For(Executor).Escalate...)
	return steps[min(failed, len(steps)-1)]
}

// ExecutorChoices returns every model or profile that an attempt might have in place of the executor's own.
func (c Config) ExecutorChoices() []string {
	return slices.Concat(c.For(Executor).Escalate, c.taskModels)
}

// WithExecutor returns the config in which the executor runs as one of its choices.
func (c Config) WithExecutor(choice string) Config {
	c.executorChoice = choice
	return c
}

// WithTaskModels counts the models that the plan's tasks name among the executor's choices.
func (c Config) WithTaskModels(models []string) Config {
	c.taskModels = models
	return c
}

func (c Config) chosenExecutor() Agent {
	choice := c.executorChoice
	c.executorChoice = ""
	if slices.Contains(c.profiles, choice) {
		c.Profile = choice
		return c.For(Executor)
	}
	a := c.For(Executor)
	if a.Model, a.ModelFrom = choice, "a task's model field"; slices.Contains(a.Escalate, choice) {
		a.ModelFrom = displayKey(a.Key("escalate"))
	}
	return c.withPrice(a)
}
