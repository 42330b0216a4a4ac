package jobs

import (
	"context"
	"time"

	"github.com/riverqueue/river"

	"github.com/beliefgym/beliefgym/api/store"
)

// These spare a sweep of small problems a job, and a transaction, for each.
const (
	solveBudget  = time.Second           // for which a job goes on taking cases
	commitPeriod = 50 * time.Millisecond // for which it collects finished cases before it stores them
)

// start solves some cases, and leaves the rest to the next start job. That chain never waits
// for another experiment. Its first job also offers the later cases to solve jobs, which work
// from the last case back until they meet it.
func (q *Queue) start(ctx context.Context, t startTask) error {
	var cases int
	err := q.advance(ctx, t.Experiment, func(_ *store.Tx, e *store.Experiment) error {
		e.Status, cases = store.Running, e.Progress.Cases
		return nil
	})
	if err != nil {
		return err
	}
	next, err := q.solveSome(ctx, store.CaseID{Experiment: t.Experiment, Position: t.From}, cases)
	if err != nil || next == cases {
		return err
	}
	jobs := []river.InsertManyParams{newJob(startTask{t.Experiment, next}, 0)}
	if t.From == 0 {
		jobs = append(jobs, solveJobs(t.Experiment, next+1, cases, next)...)
	}
	return q.store.Write(ctx, func(tx *store.Tx) error { return q.insert(tx, jobs...) })
}

// solve takes a task's cases in turn, and hands what its budget leaves to new jobs.
func (q *Queue) solve(ctx context.Context, t solveTask) error {
	end := t.Position + t.Following + 1
	next, err := q.solveSome(ctx, t.CaseID, end)
	if err != nil || next == end {
		return err
	}
	return q.store.Write(ctx, func(tx *store.Tx) error {
		return q.insert(tx, solveJobs(t.Experiment, next, end, next-t.Position)...)
	})
}

// solveJobs shares out some cases, the last first. Each job gets half as many as one has managed.
func solveJobs(id string, from, to, managed int) (jobs []river.InsertManyParams) {
	for share := max(managed/2, 1); to > from; to -= share {
		first := max(to-share, from)
		jobs = append(jobs, newJob(solveTask{store.CaseID{Experiment: id, Position: first}, to - first - 1}, len(jobs)))
	}
	return jobs
}

// solveSome solves cases until a position or the end of its budget, and returns the next.
func (q *Queue) solveSome(ctx context.Context, id store.CaseID, end int) (next int, err error) {
	unlock, err := q.lockSolving(ctx, id.Experiment)
	if err != nil {
		return id.Position, err
	}
	defer unlock()
	var unsaved []*solvedCase
	var committed time.Time
	for began := time.Now(); id.Position < end && time.Since(began) < solveBudget; id.Position++ {
		solved, err := q.solveCase(ctx, id)
		if err != nil {
			return id.Position, err
		} else if solved == nil {
			continue
		}
		unsaved = append(unsaved, solved)
		if solved.whole == nil || time.Since(committed) > commitPeriod {
			if err := q.saveSolved(ctx, id.Experiment, unsaved); err != nil {
				return id.Position, err
			}
			unsaved, committed = nil, time.Now()
		}
	}
	return id.Position, q.saveSolved(ctx, id.Experiment, unsaved)
}

// lockSolving lets a process solve one case of an experiment at a time. Two would halve the
// work that each gets done within its time-out.
func (q *Queue) lockSolving(ctx context.Context, experiment string) (unlock func(), err error) {
	unlocked := make(chan struct{})
	for {
		other, taken := q.solving.LoadOrStore(experiment, unlocked)
		if !taken {
			return func() { q.solving.Delete(experiment); close(unlocked) }, nil
		}
		select {
		case <-other.(chan struct{}):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}
