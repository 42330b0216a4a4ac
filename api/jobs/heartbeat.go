package jobs

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/rivertype"
	"go.uber.org/zap"
)

// River's own rescuer leaves a job alone until its time-out has passed, and then needs
// a leader and looks every 30 s. A solve may rightly take many minutes, so jobs have no
// time-out here. Instead a live worker keeps renewing its jobs' attempted_at, and every
// worker applies River's rescue queries to the jobs that have gone unrenewed.

// keepWatch renews this process's jobs and rescues those of dead ones, until ctx ends.
func (q *Queue) keepWatch(ctx context.Context) {
	period := min(time.Second, q.config.RescueAfter/4)
	ticker := time.NewTicker(period)
	defer ticker.Stop()
	for healthy := true; ; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		err := q.beat(ctx, period)
		if err != nil && healthy && ctx.Err() == nil {
			q.config.Log.Warn("jobs wait for the database", zap.Stringer("database", q.store), zap.Error(err))
		}
		healthy = err == nil
	}
}

func (q *Queue) beat(ctx context.Context, period time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, q.config.RescueAfter)
	defer cancel()
	for key := range q.running.Range {
		if a := key.(*attempt); time.Since(a.began) > period {
			if err := q.renew(ctx, a); err != nil {
				return err
			}
		}
	}
	return q.rescue(ctx)
}

// renew marks a job as alive, and stops it if its experiment has ended.
func (q *Queue) renew(ctx context.Context, a *attempt) error {
	q.stopIfUnwanted(ctx, a)
	_, err := q.river.Driver().GetExecutor().JobUpdateFull(ctx, &riverdriver.JobUpdateFullParams{
		ID: a.job.ID, AttemptedAtDoUpdate: true, AttemptedAt: new(time.Now().UTC()),
	})
	if errors.Is(err, rivertype.ErrNotFound) { // another attempt has finished it
		return nil
	}
	return err
}

// rescue makes the jobs of dead workers available again. The update tests the horizon
// once more, so workers that rescue at the same time do no harm.
func (q *Queue) rescue(ctx context.Context) error {
	const batch = 1000
	now, queries := time.Now().UTC(), q.river.Driver().GetExecutor()
	rescue := riverdriver.JobRescueManyParams{StuckHorizon: now.Add(-q.config.RescueAfter)}
	stuck, err := queries.JobGetStuck(ctx, &riverdriver.JobGetStuckParams{Max: batch, StuckHorizon: rescue.StuckHorizon})
	if err != nil || len(stuck) == 0 {
		return err
	}
	for _, job := range stuck {
		reason, err := json.Marshal(rivertype.AttemptError{At: now, Attempt: job.Attempt, Error: "its worker fell silent"})
		if err != nil {
			return err
		}
		rescue.ID = append(rescue.ID, job.ID)
		rescue.Error = append(rescue.Error, reason)
		rescue.FinalizedAt = append(rescue.FinalizedAt, nil)
		rescue.ScheduledAt = append(rescue.ScheduledAt, job.ScheduledAt) // keeps its place in the queue
		rescue.State = append(rescue.State, string(rivertype.JobStateAvailable))
	}
	if _, err := queries.JobRescueMany(ctx, &rescue); err != nil {
		return err
	}
	q.metrics.rescued.Add(float64(len(stuck)))
	q.config.Log.Warn("rescued the jobs of a silent worker", zap.Int("jobs", len(stuck)))
	return nil
}
