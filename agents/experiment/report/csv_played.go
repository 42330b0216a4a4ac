package report

import (
	"encoding/csv"
	"io"
	"slices"
	"strconv"

	"github.com/beliefgym/beliefgym/agents/experiment"
	"github.com/beliefgym/beliefgym/envs"
)

// PlayedCSV writes the rows of an experiment's episodes as they are played.
type PlayedCSV struct {
	out    *csv.Writer
	swept  []string
	follow func(watch *experiment.Watch, caseCells []string, title string)
}

func newPlayedCSV(w io.Writer, cases []experiment.Case, columns ...string) *PlayedCSV {
	t := &PlayedCSV{out: csv.NewWriter(w), swept: sweptColumns(cases)}
	_ = t.out.Write(slices.Concat([]string{"env"}, t.swept, []string{"agent", "episode"}, columns, []string{"title"})) // the writer keeps an error for Flush
	return t
}

// NewEpisodeCSV starts a table with a row for each episode of each agent.
func NewEpisodeCSV(w io.Writer, cases []experiment.Case) *PlayedCSV {
	t := newPlayedCSV(w, cases, "return", "discounted_return", "length", "terminated")
	t.follow = func(watch *experiment.Watch, row []string, title string) {
		shared, agentCell := len(row), remembering(textCell)
		watch.Episode = func(episode int, agent string, o experiment.Outcome) error {
			row = append(row[:shared], agentCell(agent), strconv.Itoa(episode),
				NumberCell(o.Return), NumberCell(o.Discounted), strconv.Itoa(o.Steps), strconv.FormatBool(o.Terminated), title)
			return t.out.Write(row)
		}
	}
	return t
}

// NewStepCSV starts a table with a row for each step of each agent.
func NewStepCSV(w io.Writer, cases []experiment.Case) *PlayedCSV {
	t := newPlayedCSV(w, cases, "step", "state", "observation", "action", "reward", "next_state", "next_observation", "terminated", "truncated")
	t.follow = func(watch *experiment.Watch, row []string, title string) {
		var state, shown, action func(int) string
		shared := len(row)
		watch.Steps = func(m *envs.Model, episode int, agent string, steps []experiment.Step) (err error) {
			if state == nil {
				state, shown, action = nameCells(m.States), nameCells(m.Shown()), nameCells(m.Actions)
			}
			row = append(row[:shared], textCell(agent), strconv.Itoa(episode))
			for i := 0; i < len(steps) && err == nil; i++ {
				s := steps[i]
				row = append(row[:shared+2], strconv.Itoa(i), state(s.State), shown(s.Observation), action(s.Action), NumberCell(s.Next.Reward),
					state(s.NextState), shown(s.Next.Observation), strconv.FormatBool(s.Next.Terminated), strconv.FormatBool(s.Next.Truncated), title)
				err = t.out.Write(row)
			}
			return err
		}
	}
	return t
}

// Follow makes the watch of one case write its rows.
func (t *PlayedCSV) Follow(watch *experiment.Watch, c experiment.Case, title string) {
	t.follow(watch, caseCells(c, t.swept), textCell(title))
}

// Flush writes what is still buffered.
func (t *PlayedCSV) Flush() error {
	t.out.Flush()
	return t.out.Error()
}

func nameCells(space envs.Space) func(member int) string {
	return remembering(func(member int) string { return textCell(space.Name(member)) })
}

func remembering[Key comparable](cell func(Key) string) func(Key) string {
	cells := map[Key]string{}
	return func(key Key) string {
		if cells[key] == "" {
			cells[key] = cell(key)
		}
		return cells[key]
	}
}
