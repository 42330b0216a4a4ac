package experiment

import (
	"context"
	"math"

	"github.com/beliefgym/beliefgym/envs"
)

// episodesForWidth chooses the number of episodes after which every interval should
// be as narrow as the case asks. Its pilot grows to a tenth of that number.
func (e Engine) episodesForWidth(ctx context.Context, p *Prepared) (int, error) {
	var sampled []*entrant
	for _, entrant := range p.entrants {
		if entrant.agent != nil && (entrant.Known == nil || entrant.Known.Width() > p.Case.Width) {
			sampled = append(sampled, entrant)
		}
	}
	pilot, needed := new(Tally), smallestPilot
	for size := smallestPilot; len(sampled) > 0 && size > pilot.Episodes; size = min(needed/episodesPerPilotEpisode, 10*size) {
		sizing := &simulation{prepared: p, entrants: sampled, source: pilotStreams(p.Case.Seed, sizingPilot)}
		more, err := e.simulate(ctx, sizing, pilot.Episodes, size)
		if err != nil {
			return 0, err
		}
		if err := pilot.Merge(more); err != nil {
			return 0, err
		}
		needed = p.projectEpisodes(pilot)
		if needed > MaxEpisodes {
			return 0, envs.Errorf(envs.LimitExceeded, "a width of %g needs more than the limit of %d episodes (--width)",
				p.Case.Width, MaxEpisodes)
		}
	}
	return needed, nil
}

func (p *Prepared) projectEpisodes(pilot *Tally) int {
	const (
		caution = 1.25 // a pilot may have underrated the variance by this factor
		growth  = 1.02
	)
	needed := float64(smallestPilot)
	for i := range pilot.Agents {
		seen := pilot.Agents[i].best(p.unseen)
		projected := seen
		for ; needed <= MaxEpisodes; needed = math.Ceil(needed * growth) {
			projected.count, projected.scatter = needed, caution*seen.variance()*(needed-1)
			if projected.interval(p.unseen).Width() <= p.Case.Width {
				break
			}
		}
	}
	return int(needed)
}
