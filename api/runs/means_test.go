package runs_test

import (
	"bytes"
	"fmt"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/beliefgym/beliefgym/agents/experiment/report/chart"
	"github.com/beliefgym/beliefgym/api/runs"
	"github.com/beliefgym/beliefgym/api/store/storetest"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/envtest"
	"github.com/beliefgym/beliefgym/envs/problem"
)

// lake plays FrozenLake's optimal policy at discount 0.99, whose long episodes do worst.
type lake struct {
	t       *testing.T
	service *runs.Service
	source  runs.Source
	act     func(*envs.Slot) int
	seeds   uint64

	value, length, regret float64
}

func newLake(t *testing.T) *lake {
	infinite := sourceOf(t, "", problem.Problem{Env: "frozen-lake", Horizon: problem.NoHorizon, Discount: new(0.99)})
	table := optimalTable(t, infinite.Model)
	l := &lake{t: t, service: startOnFile(t), source: sourceOf(t, "lake", problem.Problem{Env: "frozen-lake"})}
	l.act = func(s *envs.Slot) int { return table.Action(s.State(), 0) }
	for occupancy, step := map[int]float64{0: 1}, 0; step < 100; step++ {
		next := map[int]float64{}
		for state, p := range occupancy {
			l.length += p
			for _, to := range l.source.Model.Transitions(state, table.Action(state, 0)) {
				if l.value += p * to.Prob * to.Reward; !to.Terminated() {
					next[int(to.Next)] += p * to.Prob
				}
			}
		}
		occupancy = next
	}
	l.regret = 0.744190 - l.value
	return l
}

func (l *lake) batch(width int) *player {
	l.seeds += uint64(width)
	return newPlayerWith(l.t, l.service, l.source, envs.NextStep, width, l.seeds-uint64(width))
}

// checkFlat wants each mean within 4 standard errors of its true value, and enough episodes behind them.
func (l *lake) checkFlat(leastAveraged int64) *runs.Run {
	l.t.Helper()
	run := envtest.Must(l.service.Get(l.t.Context(), "lake", runs.Query{Points: 20, Limit: runs.KeptEpisodes}))
	var episodes, averaged int64
	for i, s := range append(run.Curve, run.Totals) {
		if i < len(run.Curve) {
			episodes, averaged = episodes+s.Episodes, averaged+s.Averaged
		}
		if s.Averaged == 0 {
			if s.Return != nil || s.Discounted != nil || s.Length != nil || s.Regret != nil {
				l.t.Errorf("point %d has means of no episodes", i)
			}
			continue
		}
		if *s.Lower > *s.Regret || *s.Regret > *s.Upper {
			l.t.Errorf("point %d has regret %v outside [%v, %v]", i, *s.Regret, *s.Lower, *s.Upper)
		}
		allowed := 4 / math.Sqrt(float64(s.Averaged))
		envtest.Near(l.t, fmt.Sprint("the return of point ", i), *s.Return, l.value, 0.44*allowed)
		envtest.Near(l.t, fmt.Sprint("the length of point ", i), *s.Length, l.length, 30*allowed)
		envtest.Near(l.t, fmt.Sprint("the regret of point ", i), *s.Regret, l.regret, 0.025*allowed)
	}
	if all := run.Totals; all.Averaged < leastAveraged || all.Averaged != averaged || all.Episodes != episodes || int(episodes) != len(run.Episodes) {
		l.t.Errorf("the totals are %+v, and the curve averages %d of %d", all, averaged, episodes)
	}
	if listed := envtest.Must(l.service.List(l.t.Context(), 1, 0)).Runs[0].Totals; !reflect.DeepEqual(listed, run.Totals) {
		l.t.Errorf("the list has %+v, and the run %+v", listed, run.Totals)
	}
	envtest.Must(0, run.Figure().Write(&bytes.Buffer{}, chart.SVG))
	return run
}

func TestAFixedPolicyHasAFlatCurveAtAnyWidth(t *testing.T) {
	for width, steps := range map[int]int{1: 100_000, 16: 8000, 1024: 300, 16384: 150} {
		l := newLake(t)
		p := l.batch(width)
		p.play(steps, l.act)
		open := l.checkFlat(2000)
		p.Abandon()
		closed := l.checkFlat(2000)
		if *closed.Totals.Return != *open.Totals.Return || *closed.Totals.Upper < *open.Totals.Upper || closed.Totals.Steps != open.Totals.Steps {
			t.Errorf("width %d: closing changed %+v to %+v", width, open.Totals, closed.Totals)
		}
		var sum float64
		for _, e := range closed.Episodes[:500] {
			sum += float64(e.Length)
		}
		envtest.Near(t, "the length of the first episodes", sum/500, l.length, 5)
	}
}

func TestStepsCoverEpisodesUnderWay(t *testing.T) {
	l, played := newLake(t), int64(0)
	p := l.batch(1024)
	for _, steps := range []int{1, 29} {
		p.play(steps, func(s *envs.Slot) int {
			if s.Running() {
				played++
			}
			return l.act(s)
		})
		if run := l.checkFlat(0); run.Totals.Steps != played || run.Curve[len(run.Curve)-1].Steps != played || run.Totals.Return != nil {
			t.Errorf("after %d steps the totals are %+v", played, run.Totals)
		}
	}
}

func TestStoppingBiasesNoMean(t *testing.T) {
	singles := func(l *lake) (all []*player) {
		for range 2000 {
			all = append(all, l.batch(1))
		}
		for range 200 {
			for _, p := range all {
				p.play(1, l.act)
			}
		}
		return all
	}
	for name, stop := range map[string]func(*lake){
		"resets": func(l *lake) {
			p := l.batch(256)
			for i := range 30 {
				p.play(10+i*7, l.act)
				p.reset()
			}
		},
		"a reset of some slots": func(l *lake) {
			p, mask := l.batch(2048), make([]bool, 2048)
			for i := range mask {
				mask[i] = i%3 == 1
			}
			for _, steps := range []int{30, 130, 200} {
				p.play(steps, l.act)
				envtest.Must(0, p.Reset(envs.Restart{Mask: mask}))
			}
		},
		"batches in turn": func(l *lake) {
			for range 40 {
				p := l.batch(64)
				p.play(200, l.act)
				p.Abandon()
			}
		},
		"single environments under way": func(l *lake) { singles(l) },
		"single environments that close": func(l *lake) {
			for _, p := range singles(l) {
				p.Abandon()
			}
		},
		"an idle instance": func(l *lake) {
			l.batch(1).play(2, l.act)
			l.batch(500).play(30, l.act)
			l.batch(500).play(400, l.act)
		},
		"a crash": func(l *lake) {
			location := storetest.NewFile(l.t)
			for range 3 {
				l.service = start(l.t, storetest.Open(l.t, location))
				l.batch(1024).play(130, l.act)
				envtest.Must(0, l.service.Flush(l.t.Context()))
			}
		},
		"two servers": func(l *lake) {
			location, batches := storetest.NewFile(l.t), map[*runs.Service]*player{}
			for _, width := range []int{2048, 100} {
				l.service = start(l.t, storetest.Open(l.t, location))
				batches[l.service] = l.batch(width)
			}
			for range 10 {
				for server, p := range batches {
					p.play(20, l.act)
					envtest.Must(0, server.Flush(l.t.Context()))
				}
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLake(t)
			stop(l)
			l.checkFlat(2000)
		})
	}
}

// Those episodes that fit within a client's own time limit are not a fair sample.
func TestATimeLimitOfTheClientsGivesBoundsAndNoMeans(t *testing.T) {
	for _, limit := range []int{1, 20, 80} {
		for _, closes := range []bool{false, true} {
			l := newLake(t)
			p := l.batch(1)
			for range 1500 {
				for p.play(1, l.act); p.Slots()[0].Running() && p.Slots()[0].Steps() < limit; {
					p.play(1, l.act)
				}
				if p.reset(); closes {
					p = l.batch(1)
				}
			}
			if all := l.checkFlat(0).Totals; all.Averaged > 0 || all.Episodes != 1500 || *all.Upper < l.regret || *all.Lower > l.regret {
				t.Errorf("limit %d: got %+v", limit, all)
			}
			l.batch(1).play(50_000, l.act)
			l.checkFlat(800)
		}
	}
}

func TestResettingSlotsAtATimeLimitGivesNoMeansAtAnyWidth(t *testing.T) {
	for _, width := range []int{8, 64, 256} {
		l := newLake(t)
		p, mask := newPlayerWith(t, l.service, l.source, envs.NoAutoreset, width, 1), make([]bool, width)
		for range 200_000 / width {
			p.play(1, l.act)
			for i := range mask {
				mask[i] = !p.Slots()[i].Running() || p.Slots()[i].Steps() >= 80
			}
			if slices.Contains(mask, true) {
				envtest.OK(t, p.Reset(envs.Restart{Mask: mask}))
			}
		}
		if all := l.checkFlat(0).Totals; all.Averaged > 0 || *all.Upper < l.regret || *all.Lower > l.regret {
			t.Errorf("width %d: got %+v", width, all)
		}
	}
}

func TestAShortRunKeepsItsMeans(t *testing.T) {
	service, source := startOnFile(t), sourceOf(t, "short", problem.Problem{Env: "cliff-walking", Horizon: 5})
	var all []*player
	for range 8 {
		all = append(all, newPlayer(t, service, source, 1))
	}
	for range 12 {
		for _, p := range all {
			p.play(1, always(0))
		}
	}
	for _, p := range all {
		p.Abandon()
	}
	if got := get(t, service, "short").Totals; got.Averaged != 16 || *got.Return != -5 || got.Episodes != 24 || got.Steps != 96 {
		t.Errorf("got %+v", got)
	}
}

func TestAnEpisodeThatGoesOnHoldsBoundedMemory(t *testing.T) {
	const up, right, down = 0, 1, 2
	service := startOnFile(t)
	p, stuck := newPlayer(t, service, sourceOf(t, "stuck", problem.Problem{Env: "cliff-walking"}), 2), true
	walk := func(s *envs.Slot) int {
		switch {
		case s.State() == 36:
			return up
		case s.State() == 35 && (!stuck || s != &p.Slots()[0]):
			return down
		}
		return right
	}
	p.play(13*7000, walk)
	if held, run := len(p.recording.Cohorts), get(t, service, "stuck"); held > 2000 || run.Totals.Episodes != 7000 || run.Totals.Averaged != 0 {
		t.Errorf("%d cohorts are held for %+v", held, run.Totals)
	}
	stuck = false
	p.play(13, walk)
	if run := get(t, service, "stuck"); run.Totals.Averaged != 7002 || run.Episodes[0].Length != 13*7000+1 {
		t.Errorf("got %+v", run.Totals)
	}
}
