package experiment

import (
	"cmp"

	"github.com/beliefgym/beliefgym/agents/experiment/explain"
	"github.com/beliefgym/beliefgym/agents/experiment/stats"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/planners/policy"
)

// Result is the comparison of some agents on one problem.
type Result struct {
	Env             string  `json:"env" doc:"The case's label, or else the name of its environment"`
	Title           string  `json:"title,omitempty" doc:"What tables and plots call the problem: its label, or else its name and all its settings"`
	Kind            string  `json:"kind" enum:"mdp,pomdp"`
	Discount        float64 `json:"discount"`
	Horizon         *int    `json:"horizon" doc:"Null if there is none"`
	MaxSteps        int     `json:"max_steps" doc:"The step on which an episode is truncated"`
	Episodes        int     `json:"episodes"`
	PlannedEpisodes int     `json:"planned_episodes,omitempty" doc:"Present if an interruption left fewer episodes than this"`
	Seed            uint64  `json:"seed"`

	Baseline           Baseline    `json:"baseline" doc:"Holds the optimum"`
	FullyObserved      envs.Bounds `json:"fully_observed" doc:"Holds the optimum of an agent that sees the state"`
	ValueOfInformation envs.Bounds `json:"value_of_information" doc:"The fully observed optimum, less the optimum"`

	Agents []AgentResult `json:"agents"`
	Pairs  []Pair        `json:"pairs"`

	Case       Case         `json:"case" doc:"What was asked, without the contents of policy files"`
	ModelHash  string       `json:"model_hash" doc:"SHA-256 of all that decides how episodes go"`
	Policies   []PolicyUsed `json:"policies"`
	Repeatable bool         `json:"repeatable" doc:"False if the clock cut some planning short: to repeat the result, reuse its policy"`
	Version    string       `json:"version" doc:"Of beliefgym"`

	// PolicyFile is [Prepared.PolicyFile], and keeps the whole case alive.
	PolicyFile func(key string) ([]byte, error) `json:"-"`
}

// Name is the title, or Env for a result that no request has given one.
func (r Result) Name() string { return cmp.Or(r.Title, r.Env) }

// Baseline is what planning proved about the optimum.
type Baseline struct {
	envs.Bounds
	Planner    string            `json:"planner"`
	Converged  bool              `json:"converged"`
	StopReason policy.StopReason `json:"stop_reason"`
}

// PolicyUsed identifies the policy that an agent followed.
type PolicyUsed struct {
	Agent    string `json:"agent"`
	Key      string `json:"key,omitempty" doc:"What a request's policies call it, so that it can be saved and used again"`
	Kind     string `json:"kind"`
	Source   string `json:"source" doc:"The planner that found it, or \"file\""`
	Hash     string `json:"hash" doc:"SHA-256 of the policy's contents, whatever its file's format"`
	CutShort bool   `json:"cut_short" doc:"The clock stopped its planner, so another solve may find another policy"`

	Beliefs BeliefSource `json:"beliefs,omitempty" enum:"own,world" doc:"Of a policy over beliefs: whether its own model updates them or, since its file has none, the world's"`
}

// BeliefSource says which model updates the belief on which a policy acts.
type BeliefSource string

// The models that can update a policy's belief.
const (
	OwnBeliefs   BeliefSource = "own"   // the one that it was solved for
	WorldBeliefs BeliefSource = "world" // the true one, since its file holds none
)

// beliefSourceOf is empty for a policy that keeps no belief.
func beliefSourceOf(b policy.Behaviour) BeliefSource {
	switch {
	case b.ModelUnknown:
		return WorldBeliefs
	case b.Input != policy.Beliefs:
		return ""
	}
	return OwnBeliefs
}

// Method says where an estimate comes from.
type Method string

// The ways in which a value is found.
const (
	Exact           Method = "exact"            // computed; the interval is certain
	Bounded         Method = "bounded"          // simulated, within certain bounds that are narrower than a 95% interval
	VarianceReduced Method = "variance_reduced" // simulated, less its control variates
	Plain           Method = "plain"            // the average of the returns
)

// Estimate is what an agent earns.
type Estimate struct {
	Mean   float64        `json:"mean" doc:"The best estimate of the objective"`
	CI95   stats.Interval `json:"ci95" doc:"An end is null if it is infinite or unknown"`
	Method Method         `json:"method" enum:"exact,bounded,variance_reduced,plain"`
	Played
}

// Played is how some episodes went.
type Played struct {
	PlainMean  float64        `json:"plain_mean" doc:"The average of the discounted returns"`
	PlainCI95  stats.Interval `json:"plain_ci95"`
	Terminated float64        `json:"terminated" doc:"The share of episodes that ended by termination"`
	CutOff     float64        `json:"cut_off" doc:"The share of episodes stopped at max_steps, or where the notes say, in a problem with no horizon"`
	MeanSteps  float64        `json:"mean_steps"`

	Impossible int64 `json:"impossible_observations" doc:"How many observations, in all episodes, the agent's own model held impossible"`
}

// AgentResult is one agent's row of a comparison.
type AgentResult struct {
	Agent string `json:"agent"`
	Estimate
	Regret          *envs.Bounds             `json:"regret,omitempty" doc:"The optimum less the agent's value, from both intervals. Absent if episodes were cut off at discount 1"`
	Goal            *Goal                    `json:"goal,omitempty" doc:"Present if the problem has a goal_reward, unless the agent is a recorded run and some endings are no goal"`
	DecisionSeconds float64                  `json:"decision_seconds,omitempty" doc:"What updating its belief and choosing an action took, with nothing cached. It differs from run to run, and is absent for a recorded run"`
	CostlyDecisions []explain.CostlyDecision `json:"costly_decisions" doc:"Costliest first"`
	Notes           []string                 `json:"notes,omitempty" doc:"Where a cap on work, time or memory has changed how the agent acts"`
}

// Pair compares two agents on the same episodes.
type Pair struct {
	A               string         `json:"a"`
	B               string         `json:"b"`
	Difference      float64        `json:"difference" doc:"The best estimate of a's value less b's"`
	CI95            stats.Interval `json:"ci95" doc:"An end is null if it is infinite or unknown"`
	PlainDifference float64        `json:"plain_difference" doc:"The average difference of the returns"`
	PlainCI95       stats.Interval `json:"plain_ci95"`
}
