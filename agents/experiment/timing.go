package experiment

import (
	"context"
	"slices"
	"time"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// Decisions are timed in a few rounds of whole episodes, and the median round counts,
// since any one may have waited for a core. A slow agent gets fewer, shorter rounds.
const (
	timingRounds   = 5
	roundDecisions = 20 // or more, unless they take a long round
	longRound      = 200 * time.Microsecond
	longestTiming  = 200 * time.Millisecond
	mostTimedSteps = 300 // of one episode
)

// timeDecisions finds what an agent takes to update its belief and choose an action. The
// simulator's time would not tell: it caches both, and also measures control variates.
func (p *Prepared) timeDecisions(ctx context.Context, a *preparedAgent) error {
	player, err := policy.NewPlayer(p.model, a.Behaviour, p.Case.Seed)
	if err != nil {
		return err
	}
	var means []float64
	episode, deadline := envs.NewEpisode(p.model, p.pilotStreams(timingPilot)(0).World), time.Now().Add(longestTiming)
	for len(means) == 0 || len(means) < timingRounds && time.Now().Before(deadline) {
		var round stopwatch
		for round.decisions < roundDecisions && round.spent < longRound {
			if err := round.play(ctx, player, &episode, deadline); err != nil {
				return err
			}
		}
		means = append(means, round.spent.Seconds()/float64(round.decisions))
	}
	slices.Sort(means)
	a.decisionSeconds = means[(len(means)-1)/2]
	return nil
}

// stopwatch runs only while an agent decides.
type stopwatch struct {
	spent     time.Duration
	decisions int
}

func (s *stopwatch) play(ctx context.Context, player *policy.Player, episode *envs.Episode, deadline time.Time) error {
	step := envs.Step{Observation: episode.Reset()}
	for decide := player.Begin; !step.Done() && episode.Steps() < mostTimedSteps; decide = player.Step {
		if player.SeesState {
			step.Observation = episode.State()
		}
		player.DropCaches()
		began := time.Now()
		action, err := decide(ctx, step.Observation)
		s.spent, s.decisions = s.spent+time.Since(began), s.decisions+1
		if err != nil || began.After(deadline) {
			return err
		}
		if step, err = episode.Step(action); err != nil {
			return err
		}
	}
	return nil
}
