package runs

import (
	"context"
	"time"

	"github.com/beliefgym/beliefgym/api/store"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/problem"
	"github.com/beliefgym/beliefgym/planners"
)

// Regrets is how far an episode, or the mean of some, fell short. Each figure is
// null where the problem has no optimum.
type Regrets struct {
	Regret *float64 `json:"regret" doc:"MDP: the discounted sum of V* - Q* over the steps taken. POMDP: the middle of the optimum's interval, less the discounted return"`
	Lower  *float64 `json:"regret_lower" doc:"Allows for the optimum's interval, and for the best that the rest of an abandoned episode could have brought"`
	Upper  *float64 `json:"regret_upper" doc:"Likewise for the worst, so that quitting cannot lower it"`

	SeeingRewards      *float64 `json:"regret_seeing_rewards,omitempty" doc:"POMDP: against the optimum of an agent that reads its rewards"`
	SeeingRewardsLower *float64 `json:"regret_seeing_rewards_lower,omitempty"`
	SeeingRewardsUpper *float64 `json:"regret_seeing_rewards_upper,omitempty"`
}

// Episode is one recorded episode.
type Episode struct {
	Episode    int64   `json:"episode" doc:"Counted from 0, in the order in which the run's episodes ended"`
	Return     float64 `json:"return"`
	Discounted float64 `json:"discounted_return"`
	Length     int     `json:"length"`
	Ending     string  `json:"ending" enum:"terminated,truncated,abandoned"`
	Regrets
	ExperimentEpisode *int `json:"experiment_episode,omitempty" doc:"Its number under experiment_seed"`
}

// Stretch is the means over some consecutive episodes, abandoned ones included.
type Stretch struct {
	Episode    int64   `json:"episode" doc:"The first of them"`
	Episodes   int64   `json:"episodes"`
	Steps      int64   `json:"steps" doc:"Taken in all the run's episodes up to the last of these"`
	Terminated int64   `json:"terminated"`
	Truncated  int64   `json:"truncated"`
	Abandoned  int64   `json:"abandoned"`
	Return     float64 `json:"return"`
	Discounted float64 `json:"discounted_return"`
	Length     float64 `json:"length"`
	Regrets
}

// Summary is a run's line in a list.
type Summary struct {
	Name           string             `json:"name"`
	Env            string             `json:"env"`
	Kind           string             `json:"kind" enum:"mdp,pomdp"`
	Problem        problem.Problem    `json:"problem"`
	ModelHash      string             `json:"model_hash"`
	Created        time.Time          `json:"created"`
	Updated        time.Time          `json:"updated"`
	Baseline       *planners.Baseline `json:"baseline,omitempty"`
	NoRegret       string             `json:"no_regret,omitempty" doc:"Why the run has no regret, if it has none"`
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

// Listing is a page of the runs, the latest to change first.
type Listing struct {
	Runs  []Summary `json:"runs"`
	Total int       `json:"total"`
}

// Query says how much of a run to return.
type Query struct {
	Points int   // about how many stretches the curve has; 0 gives all that are stored
	From   int64 // the first episode; negative for the latest ones
	Limit  int   // the most episodes
}

// List returns a page of the runs.
func (s *Service) List(ctx context.Context, limit, offset int) (Listing, error) {
	if err := s.catchUp(ctx, func(*journal) bool { return true }); err != nil {
		return Listing{}, err
	}
	rows, total, err := s.store.Runs(ctx, limit, offset)
	listing := Listing{Runs: []Summary{}, Total: total}
	for _, row := range rows {
		run, err := decodeRun(row, nil)
		if err != nil {
			return Listing{}, err
		}
		listing.Runs = append(listing.Runs, run.summary())
	}
	return listing, err
}

// Get returns a run.
func (s *Service) Get(ctx context.Context, name string, q Query) (*Run, error) {
	var result *Run
	err := s.read(ctx, name, func(tx *store.Tx, run *storedRun) error {
		bins, err := run.bins(tx)
		if err != nil {
			return err
		}
		result = &Run{Summary: run.summary(), Curve: run.stretches(bins, q.Points), Episodes: []Episode{}, FirstKept: run.firstKept()}
		if q.From < 0 {
			q.From = run.Totals.Episodes - int64(q.Limit)
		}
		start := min(max(q.From, run.firstKept()), run.Totals.Episodes)
		return run.episodes(tx, latestSeries, start, start+int64(q.Limit), func(index int64, e episode) {
			result.Episodes = append(result.Episodes, run.describe(index, e))
		})
	})
	return result, err
}

func (r *storedRun) summary() Summary {
	return Summary{
		Name: r.Name, Env: r.Problem.Env, Kind: r.Kind, Problem: r.Problem, ModelHash: r.ModelHash, Created: r.Created, Updated: r.Updated,
		Baseline: r.Baseline, NoRegret: r.NoRegret, SawState: r.SawState, ExperimentSeed: r.publicSeed(), Paired: r.Paired,
		Totals: r.stretch(bin{}, r.Totals),
	}
}

// publicSeed withholds a POMDP's seed, from which anyone could replay its hidden states.
func (a *account) publicSeed() *uint64 {
	if a.Kind == envs.KindPOMDP {
		return nil
	}
	return a.ExperimentSeed
}

// stretches joins bins into about a given number of stretches of like size.
func (a *account) stretches(bins []bin, points int) []Stretch {
	stretches := []Stretch{}
	var before, open bin
	for _, b := range bins {
		open.merge(b)
		if points == 0 || (before.Episodes+open.Episodes)*int64(points) >= int64(len(stretches)+1)*a.Totals.Episodes {
			stretches = append(stretches, a.stretch(before, open))
			before.merge(open)
			open = bin{}
		}
	}
	return stretches
}

func (a *account) stretch(before, b bin) Stretch {
	n := float64(max(b.Episodes, 1))
	s := Stretch{
		Episode: before.Episodes, Episodes: b.Episodes, Steps: before.Steps + b.Steps,
		Terminated: b.Endings[envs.Terminated], Truncated: b.Endings[envs.Truncated], Abandoned: b.Endings[envs.Abandoned],
		Return: b.Total / n, Discounted: b.Discounted / n, Length: float64(b.Steps) / n,
	}
	if b.Episodes > 0 {
		s.Regrets = a.regrets(b.Regret/n, b.Below/n, b.Above/n)
	}
	return s
}

func (a *account) describe(index int64, e episode) Episode {
	endings := [...]string{envs.Terminated: "terminated", envs.Truncated: "truncated", envs.Abandoned: "abandoned"}
	described := Episode{
		Episode: index, Return: e.total, Discounted: e.discounted, Length: int(e.steps), Ending: endings[e.ending],
		Regrets: a.regrets(e.regret, e.below, e.above),
	}
	if e.number >= 0 {
		described.ExperimentEpisode = new(int(e.number))
	}
	return described
}

// regrets widens a regret by the doubt about the optimum, and by that about the unplayed rest.
func (a *account) regrets(regret, below, above float64) Regrets {
	if a.NoRegret != "" {
		return Regrets{}
	}
	if a.Kind == envs.KindMDP {
		return Regrets{Regret: &regret, Lower: &regret, Upper: new(regret + above)}
	}
	optimum, seeing := a.Baseline.Optimal.Bounds, a.Baseline.OptimalSeeingRewards.Bounds
	other := regret + middle(seeing) - middle(optimum)
	return Regrets{
		Regret:             &regret,
		Lower:              new(regret - below - optimum.Gap()/2),
		Upper:              new(regret + above + optimum.Gap()/2),
		SeeingRewards:      &other,
		SeeingRewardsLower: new(other - below - seeing.Gap()/2),
		SeeingRewardsUpper: new(other + above + seeing.Gap()/2),
	}
}
