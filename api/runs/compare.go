package runs

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/beliefgym/beliefgym/agents/experiment/stats"
	"github.com/beliefgym/beliefgym/agents/experiment/study"
	"github.com/beliefgym/beliefgym/api/store"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/admission"
)

// Compare compares groups of runs, on each problem that any of them has played.
func (s *Service) Compare(ctx context.Context, request study.CompareRunsRequest) (*study.RunComparison, error) {
	request, err := request.WithDefaults()
	if err != nil {
		return nil, err
	}
	problems, notes, err := s.readProblems(ctx, request)
	if err != nil {
		return nil, err
	}
	comparison, err := study.Compare(ctx, request, problems)
	if err == nil {
		comparison.Notes = append(comparison.Notes, notes...)
	}
	return comparison, err
}

func (s *Service) readProblems(ctx context.Context, request study.CompareRunsRequest) (problems []study.Problem, notes []string, err error) {
	if err := s.reads.Acquire(ctx, 1); err != nil {
		return nil, nil, err
	}
	defer s.reads.Release(1)
	err = s.read(ctx, allRuns, func(tx *store.Tx, decode decoder) error {
		var all []*history
		for _, group := range request.Groups {
			histories, err := readGroup(ctx, tx, decode, group, request)
			if err != nil {
				return err
			}
			all = append(all, histories...)
		}
		for _, histories := range byProblem(all) {
			if !slices.ContainsFunc(histories, (*history).hasEpisodes) {
				notes = append(notes, fmt.Sprintf("A problem of %s is left out, since none of its runs has finished an episode.", histories[0].Problem.Env))
				continue
			}
			problem, err := readProblem(tx, histories, request)
			if err != nil {
				return err
			}
			problems = append(problems, problem)
		}
		return nil
	})
	return problems, notes, err
}

func readGroup(ctx context.Context, tx *store.Tx, decode decoder, group string, request study.CompareRunsRequest) (histories []*history, err error) {
	const binBytes, pointBytes = 256, 1024
	rows, err := tx.RunsOfGroup(group)
	if err != nil {
		return nil, err
	}
	for _, row := range rows {
		run, err := decode(row, nil)
		if err != nil {
			return nil, err
		}
		if len(request.Envs) > 0 && !slices.Contains(request.Envs, run.Problem.Env) {
			continue
		}
		if err := admission.Hold(ctx, binBytes*int64(binOf(run.Started))+pointBytes*int64(request.Points)); err != nil {
			return nil, err
		}
		h, err := readHistory(tx, run, group)
		if err != nil {
			return nil, err
		}
		histories = append(histories, h)
	}
	switch {
	case len(rows) == 0:
		err = envs.Errorf(envs.NotFound, "no run has been recorded in the group %.120q", group)
	case len(histories) == 0:
		err = envs.Errorf(envs.NotFound, "the group %q has no run of %.200q", group, request.Envs)
	case !slices.ContainsFunc(histories, (*history).hasEpisodes):
		err = envs.Invalidf("no run of the group %q has finished an episode yet", group)
	}
	return histories, err
}

// byProblem gathers the runs of each model, in the order in which the models were first played.
func byProblem(all []*history) (problems [][]*history) {
	indices := map[string]int{}
	for _, h := range slices.SortedStableFunc(slices.Values(all), func(x, y *history) int { return x.Created.Compare(y.Created) }) {
		if _, known := indices[h.ModelHash]; !known {
			indices[h.ModelHash], problems = len(problems), append(problems, nil)
		}
		problems[indices[h.ModelHash]] = append(problems[indices[h.ModelHash]], h)
	}
	return problems
}

func readProblem(tx *store.Tx, all []*history, request study.CompareRunsRequest) (p study.Problem, err error) {
	histories := slices.DeleteFunc(slices.Clone(all), func(h *history) bool { return !h.hasEpisodes() })
	p = sharedBaseline(histories)
	at, note := commonLength(histories, request)
	p.Notes = append(p.Notes, note...)
	points, interpolated := curvePoints(at, request), 0
	for _, h := range histories {
		exact, err := h.refineAt(tx, request.By, at)
		if err != nil {
			return p, err
		}
		if !exact {
			interpolated++
		}
		curve := h.sumsAt(request.By, points)
		latest, scored := h.meansCover(request, points)
		p.Runs = append(p.Runs, study.Run{Name: h.Name, Group: h.group, Shown: h.shown(), Curve: curve, Latest: latest, Scored: scored})
		if why := h.whyNoRegret(h.Totals); curve[len(curve)-1].NoRegret > 0 && len(p.Notes) == len(note) {
			p.Notes = append(p.Notes, fmt.Sprintf("The regret of the run %q is unknown, and so is that of its group: %s.", h.Name, why))
		}
	}
	if interpolated > 0 {
		p.Notes = append(p.Notes, fmt.Sprintf(
			"%d runs no longer keep the episodes at that point, so their figures are interpolated over less than 0.4%% of them.", interpolated))
	}
	addUnfinished(&p, slices.DeleteFunc(all, (*history).hasEpisodes), request.By, points)
	return p, nil
}

// addUnfinished leaves out a run with no episode only if it has hardly played. One that has had as many
// steps as a compared run is among the slowest of its group, whose figures would be wrong without it.
func addUnfinished(p *study.Problem, histories []*history, by string, points []int64) {
	fewestSteps, leftOut := math.Inf(1), 0
	for _, r := range p.Runs {
		fewestSteps = min(fewestSteps, r.Curve[len(points)-1].Steps)
	}
	for _, h := range histories {
		if float64(h.Steps) < fewestSteps {
			leftOut++
			continue
		}
		run := study.Run{Name: h.Name, Group: h.group, Shown: h.shown(), Latest: make([]study.Sums, len(points)), Unfinished: true}
		for _, at := range points {
			run.Curve = append(run.Curve, placed(study.Sums{Episodes: math.NaN(), Steps: math.NaN(), Regret: math.NaN(), Return: math.NaN()}, by, at))
		}
		p.Runs = append(p.Runs, run)
	}
	if leftOut > 0 {
		p.Notes = append(p.Notes, fmt.Sprintf("Runs that have hardly played and finished no episode are left out: %d.", leftOut))
	}
}

// sharedBaseline measures all the runs of a problem against the best that any of their baselines knows.
func sharedBaseline(histories []*history) study.Problem {
	p := study.Problem{Problem: histories[0].Problem, ModelHash: histories[0].ModelHash}
	for _, h := range histories {
		if own, _ := h.shownBaseline(); own != nil {
			p.Baseline = cmp.Or(p.Baseline, own).Intersect(own)
		}
	}
	for _, h := range histories {
		if h.Kind == envs.KindPOMDP && h.Baseline != nil && hasFiniteOptima(p.Baseline) {
			h.Tightened, h.NoRegret = p.Baseline, ""
			none := h.regrets(0, 0, 0)
			h.shift, p.Doubt = *none.Regret, p.Doubt.Hull(stats.Interval{*none.Lower - *none.Regret, *none.Upper - *none.Regret})
		}
	}
	return p
}

// commonLength is as far as all the runs have come, or as was asked for. If a run has
// dropped the episodes there, it is the nearest earlier point that the curve stores.
func commonLength(histories []*history, request study.CompareRunsRequest) (at int64, notes []string) {
	byLength := func(x, y *history) int { return cmp.Compare(x.length(request.By), y.length(request.By)) }
	shortest, longest := slices.MinFunc(histories, byLength), slices.MaxFunc(histories, byLength)
	at = shortest.length(request.By)
	wanted := cmp.Or(int64(request.At), longest.length(request.By))
	if at < wanted {
		notes = append(notes, fmt.Sprintf("The figures stop short of %d %s, since the run %q has finished only %d.", wanted, request.By, shortest.Name, at))
	}
	at = min(at, wanted)
	if request.By == study.ByEpisodes && slices.ContainsFunc(histories, func(h *history) bool { return h.firstKept() > binStart(at) }) {
		at = binStart(at)
	}
	return at, notes
}

// curvePoints spreads points up to a length. Those counted in episodes lie between bins, where sums are exact.
func curvePoints(length int64, request study.CompareRunsRequest) (points []int64) {
	for k := int64(1); k < int64(request.Points); k++ {
		point := (k*length + int64(request.Points) - 1) / int64(request.Points)
		if request.By == study.ByEpisodes {
			point = binStart(point)
		}
		points = append(points, point)
	}
	return slices.Compact(append(points, length))
}
