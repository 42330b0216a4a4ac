package runs

import (
	"context"
	"fmt"
	"time"

	"github.com/beliefgym/beliefgym/agents/experiment/report"
	"github.com/beliefgym/beliefgym/agents/experiment/requests"
	"github.com/beliefgym/beliefgym/api/store"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/problem"
	"github.com/beliefgym/beliefgym/planners"
)

// Regrets is how far an episode, or the mean of some, fell short. Each figure is
// null where the problem has no optimum, or a POMDP's episode was cut off at discount 1.
type Regrets struct {
	Regret *float64 `json:"regret" doc:"The discounted sum of V* - Q* over the steps taken; in a POMDP, less the gap between the optima with and without seeing rewards"`
	Lower  *float64 `json:"regret_lower" doc:"Allows for the optimum's interval, and for the best that the rest of an abandoned episode could have brought"`
	Upper  *float64 `json:"regret_upper" doc:"Likewise for the worst, so that quitting cannot lower it"`
	*POMDPRegrets
}

// POMDPRegrets is the same against the optimum of an agent that reads its rewards.
type POMDPRegrets struct {
	SeeingRewards      *float64 `json:"regret_seeing_rewards" required:"false" doc:"POMDP: against the optimum of an agent that reads its rewards"`
	SeeingRewardsLower *float64 `json:"regret_seeing_rewards_lower" required:"false"`
	SeeingRewardsUpper *float64 `json:"regret_seeing_rewards_upper" required:"false"`
}

// Episode is one recorded episode.
type Episode struct {
	Episode    int64   `json:"episode" doc:"Counted from 0, among those that have ended, in the order in which they started"`
	Return     float64 `json:"return"`
	Discounted float64 `json:"discounted_return"`
	Length     int     `json:"length"`
	Ending     string  `json:"ending" enum:"terminated,truncated,abandoned"`
	Regrets
	ExperimentEpisode *int `json:"experiment_episode,omitempty" doc:"Its number under experiment_seed"`
}

// Stretch is some episodes that started one after another, and have ended. Its counts and
// its bounds on regret cover them all, and its other means only those that are averaged.
type Stretch struct {
	Episode    int64    `json:"episode" doc:"The first of them"`
	Episodes   int64    `json:"episodes"`
	Steps      int64    `json:"steps" doc:"Taken in all the run's episodes up to the last of these. The totals and the last point add those of unfinished episodes"`
	Terminated int64    `json:"terminated"`
	Truncated  int64    `json:"truncated"`
	Abandoned  int64    `json:"abandoned"`
	Averaged   int64    `json:"averaged" doc:"How many are behind return, discounted_return, length and regret, which are null if none is"`
	Return     *float64 `json:"return"`
	Discounted *float64 `json:"discounted_return"`
	Length     *float64 `json:"length"`
	Regrets
}

// Summary is a run's line in a list.
type Summary struct {
	Name           string             `json:"name"`
	Group          string             `json:"group" doc:"Empty if it has none"`
	Shown          []string           `json:"shown" doc:"What its agent was sent beside the rewards: any of observation, belief, state, text and regret"`
	Env            string             `json:"env"`
	Title          string             `json:"title" doc:"The environment's name, with all its options"`
	Kind           string             `json:"kind" enum:"mdp,pomdp"`
	Problem        problem.Problem    `json:"problem"`
	ModelHash      string             `json:"model_hash"`
	Created        time.Time          `json:"created"`
	Updated        time.Time          `json:"updated"`
	Baseline       *planners.Baseline `json:"baseline,omitempty"`
	NoRegret       string             `json:"no_regret,omitempty" doc:"Why the run's regret is unknown, if it is"`
	SawState       bool               `json:"saw_state" doc:"An instance of this POMDP revealed its state, so regret may be negative"`
	ExperimentSeed *uint64            `json:"experiment_seed,omitempty" doc:"The seed of the experiments in which the run can stand as run:NAME; withheld for a POMDP"`
	Paired         int                `json:"experiment_episodes" doc:"How many of that experiment's episodes are recorded"`
	Totals         Stretch            `json:"totals" doc:"Over every episode of the run"`
}

// Run is a run with its learning curve and some of its episodes.
type Run struct {
	Summary
	Curve     []Stretch `json:"curve" doc:"Covers every episode"`
	Episodes  []Episode `json:"episodes"`
	FirstKept int64     `json:"first_kept" doc:"Episodes before this one remain only in the curve and the totals"`
}

const listedGroups = 100

// Listing is a page of the runs, the latest to change first.
type Listing struct {
	Runs   []Summary        `json:"runs"`
	Total  int              `json:"total"`
	Groups []store.RunGroup `json:"groups,omitempty" doc:"The 100 groups that changed last, whatever the page"`
}

// Query says how much of a run to return.
type Query struct {
	Points int   // about how many stretches the curve has; 0 gives all that are stored
	From   int64 // the first episode; negative for the latest ones
	Limit  int   // the most episodes
}

// List returns a page of the runs.
func (s *Service) List(ctx context.Context, limit, offset int) (Listing, error) {
	listing := Listing{Runs: []Summary{}}
	err := s.read(ctx, allRuns, func(tx *store.Tx, decode decoder) error {
		rows, err := tx.Runs(limit, offset)
		if err == nil {
			listing.Groups, err = tx.RunGroups(listedGroups)
		}
		if err != nil {
			return err
		}
		listing.Runs = make([]Summary, len(rows))
		for i, row := range rows {
			run, err := decode(row, nil)
			if err == nil {
				listing.Runs[i], err = run.summary(tx)
			}
			if err != nil {
				return err
			}
		}
		listing.Total, err = tx.CountRuns()
		return err
	})
	return listing, err
}

// Reading episodes cannot pause for steps within its transaction, so reads go one by one.
const concurrentReads = 1

// Get returns a run.
func (s *Service) Get(ctx context.Context, name string, q Query) (*Run, error) {
	s.memoryless.await(ctx, name)
	if q.Limit > 0 {
		if err := s.reads.Acquire(ctx, 1); err != nil {
			return nil, err
		}
		defer s.reads.Release(1)
	}
	var result *Run
	err := s.read(ctx, name, func(tx *store.Tx, decode decoder) error {
		run, err := decode(tx.Run(name))
		if err != nil {
			return err
		}
		summary, err := run.summary(tx)
		if err != nil {
			return err
		}
		bins, err := run.curve(tx)
		if err != nil {
			return err
		}
		result = &Run{Summary: summary, Curve: run.stretches(bins, q.Points), FirstKept: run.firstKept()}
		result.Episodes, err = run.selectEpisodes(tx, q)
		return err
	})
	return result, err
}

func (r *storedRun) selectEpisodes(tx *store.Tx, q Query) ([]Episode, error) {
	if q.From < 0 {
		q.From = r.Totals.Episodes - int64(q.Limit)
	}
	start := min(max(q.From, r.firstKept()), r.Totals.Episodes)
	selected := make([]Episode, min(int64(q.Limit), r.Totals.Episodes-start))
	if len(selected) == 0 {
		return selected, nil
	}
	kept, err := r.endedBetween(tx, r.firstKept(), r.Totals.Episodes)
	if err != nil {
		return nil, err
	}
	for i, e := range kept[start-r.firstKept():][:len(selected)] {
		selected[i] = r.describe(start+int64(i), e)
	}
	return selected, nil
}

func (r *storedRun) summary(tx *store.Tx) (Summary, error) {
	totals, err := r.totals(tx)
	baseline, _ := r.shownBaseline()
	return Summary{
		Name: r.Name, Group: r.Group, Shown: r.shown(),
		Env: r.Problem.Env, Title: requests.Title(r.Problem), Kind: r.Kind, Problem: r.Problem, ModelHash: r.ModelHash, Created: r.Created, Updated: r.Updated,
		Baseline: baseline, NoRegret: r.whyNoRegret(totals), SawState: r.SawState, ExperimentSeed: r.publicSeed(), Paired: r.Paired,
		Totals: r.stretch(0, r.Steps, totals),
	}, err
}

func (h *header) whyNoRegret(totals bin) string {
	if cutOff := totals.Endings[envs.Truncated]; h.NoRegret == "" && !h.hasRegret(cutOff > 0) {
		return fmt.Sprintf("%s of the episodes were cut off before they ended, so their regret is unknown, as is any mean regret that covers them",
			report.Percent(float64(cutOff)/float64(totals.Episodes)))
	}
	return h.NoRegret
}

// publicSeed withholds a POMDP's seed, from which anyone could replay its hidden states.
func (h *header) publicSeed() *uint64 {
	if h.Kind == envs.KindPOMDP {
		return nil
	}
	return h.ExperimentSeed
}
