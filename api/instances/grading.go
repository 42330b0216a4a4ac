package instances

import (
	"context"
	"encoding/binary"
	"math"

	"github.com/beliefgym/beliefgym/agents/grading"
	"github.com/beliefgym/beliefgym/envs"
)

// graded reports whether the instance needs a grader. An MDP's run does not: its recorder adds up the losses.
func (s *setup) graded() bool { return s.RevealRegret || s.Run != "" && !s.model().IsMDP() }

// graderOf returns nil if there is nothing to grade. It reuses the solves of a run's baseline.
func (r *Registry) graderOf(ctx context.Context, s *setup) (*grading.Grader, error) {
	if !s.graded() {
		return nil, nil
	}
	m, basis := s.model(), grading.AtStates
	if s.hidden() && s.RevealRegret {
		basis = grading.AtBeliefs
	} else if s.hidden() {
		basis = grading.ForTotals
	}
	values, err := r.values.Get(m.Hash()+string(basis), func() (*grading.Values, error) { return grading.Solve(ctx, r.config.Solve, m, basis) })
	switch {
	case envs.CodeOf(err) == envs.Unsolvable && !s.RevealRegret:
		return nil, nil // the run then takes its regret from the returns
	case err != nil:
		return nil, err
	}
	return values.NewGrader(ctx, r.config.Serving, s.width())
}

// gradeWith gives the instance a new grader, if any, which goes on from what another has saved.
func (in *Instance) gradeWith(grader *grading.Grader, saved []grading.Saved) {
	if in.grader = grader; grader != nil {
		grader.Restore(saved)
		in.batch.GradeWith(grader)
	}
}

func fillLosses(column []byte, in *Instance) {
	for i := range in.batch.Slots() {
		binary.LittleEndian.PutUint64(column[8*i:], math.Float64bits(in.grader.Of(i).Loss))
	}
}

func fillLossErrors(column []byte, in *Instance) {
	for i := range in.batch.Slots() {
		binary.LittleEndian.PutUint64(column[8*i:], math.Float64bits(in.grader.Of(i).Error))
	}
}

func fillTotals(column []byte, in *Instance) {
	for i := range in.batch.Slots() {
		binary.LittleEndian.PutUint64(column[8*i:], numberIfDone(in.slot(i), in.grader.Of(i).Total))
	}
}

func fillTotalErrors(column []byte, in *Instance) {
	for i := range in.batch.Slots() {
		binary.LittleEndian.PutUint64(column[8*i:], numberIfDone(in.slot(i), in.grader.Of(i).TotalError))
	}
}

// numberIfDone is the bits of a number, or of NaN where no episode has ended.
func numberIfDone(slot *envs.Slot, number float64) uint64 {
	if !slot.Done() {
		number = math.NaN()
	}
	return math.Float64bits(number)
}
