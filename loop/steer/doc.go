// Package steer makes the owner's changes to the plan and their decisions on it.
// It runs no agent and no check, so it works while a run does.
package steer
