package requests

import (
	"github.com/beliefgym/beliefgym/agents"
	"github.com/beliefgym/beliefgym/agents/experiment"
	"github.com/beliefgym/beliefgym/envs"
)

// Report is the outcome of a request, with all that is needed to repeat it.
type Report struct {
	Version string              `json:"version" doc:"Of beliefgym"`
	Request Request             `json:"request" doc:"What was asked, without the contents of policy files"`
	Results []experiment.Result `json:"results" doc:"One for each problem"`

	Interrupted bool `json:"interrupted,omitempty" doc:"The command was stopped, so some problems or episodes are missing"`
}

// NewReport puts results beside their request, and gives them their titles.
func NewReport(r Request, results []experiment.Result) Report {
	r.Policies, r.Recordings, r.Agents = nil, nil, agents.WithoutFiles(r.Agents)
	r.SetTitles(results)
	return Report{Version: envs.Version(), Request: r, Results: results}
}
