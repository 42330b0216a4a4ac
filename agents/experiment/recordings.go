package experiment

import (
	"cmp"
	"context"

	"github.com/beliefgym/beliefgym/agents"
	"github.com/beliefgym/beliefgym/envs"
)

// fetchRecordings reads the outside agents' episodes. They decide the number of
// episodes, if the case leaves that open.
func (e Engine) fetchRecordings(ctx context.Context, p *Prepared) (err error) {
	wanted := cmp.Or(p.Case.Episodes, mostRecordedByDefault)
	for _, entrant := range p.entrants {
		if entrant.spec.Kind() != agents.KindRun {
			continue
		}
		if e.Recorded == nil {
			return entrant.blame(envs.Invalidf("runs are recorded by a server: submit the experiment to it (--server)"))
		}
		if entrant.Recording, err = e.Recorded(ctx, entrant.spec.Source(), p.model, p.Case.Seed, 0, wanted); err != nil {
			return entrant.blame(err)
		}
		wanted = cmp.Or(p.Case.Episodes, max(len(entrant.Recording), 1))
		p.Episodes = wanted
	}
	return p.checkRecordings()
}

func (p *Prepared) checkRecordings() error {
	for _, e := range p.entrants {
		if e.spec.Kind() == agents.KindRun && len(e.Recording) < p.Episodes {
			return e.blame(envs.Invalidf("the run has played only the first %d episodes of seed %d, and the experiment needs %d",
				len(e.Recording), p.Case.Seed, p.Episodes))
		}
	}
	return nil
}
