package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/labstack/echo/v4"
	"golang.org/x/sync/errgroup"
)

func benchInstanceMemory(b *bench) {
	header("100,000 single instances, each reset and stepped", "Server's peak resident memory")
	for _, env := range []string{"frozen-lake", "tiger"} {
		s := b.serve()
		err := fillWithInstances(b.ctx, s, env, 100_000)
		peak := s.kill()
		check(err)
		row(env, figure(peak)+" MB")
	}
}

func fillWithInstances(ctx context.Context, s *server, env string, count int) error {
	const clients = 8
	var group errgroup.Group
	for range clients {
		group.Go(func() (err error) {
			for i := 0; i < count/clients && err == nil; i++ {
				var path string
				if path, err = s.instance(ctx, fmt.Sprintf(`{"env": %q}`, env)); err == nil {
					_, err = s.call(ctx, "POST "+path+"/step", `{"action": 0}`)
				}
			}
			return err
		})
	}
	return group.Wait()
}

func benchLatency(b *bench) {
	header("Latency of a step, sent every millisecond", "Server's busy cores", "Median", "99th percentile", "Longest")
	for _, load := range []struct {
		label               string
		solves, experiments int
	}{{"idle", 0, 0}, {"1 solve and 1 experiment", 1, 1}, {"8 solves and 4 experiments", 8, 4}} {
		cores, latencies := b.latenciesUnder(load.solves, load.experiments)
		row(load.label, fmt.Sprintf("%.1f", cores), duration(percentile(latencies, 50)), duration(percentile(latencies, 99)), duration(slices.Max(latencies)))
	}
}

// latenciesUnder also gives the cores that the server kept busy, which shows that the load was real.
func (b *bench) latenciesUnder(solves, experiments int) (cores float64, latencies []time.Duration) {
	const warmUp, measured = 500 * time.Millisecond, 4 * time.Second
	const cpu = "process_cpu_seconds_total"
	s := b.serve()
	defer s.kill()
	st := s.lakeStepper(b.ctx)
	finish := startLoad(b.ctx, s, solves, experiments)
	time.Sleep(warmUp)
	before, start := s.metrics(b.ctx)[cpu], time.Now()
	latencies = st.latenciesWhile(func() bool { return time.Since(start) < measured })
	cores = (s.metrics(b.ctx)[cpu] - before) / time.Since(start).Seconds()
	check(finish())
	return cores, latencies
}

func (s *server) lakeStepper(ctx context.Context) *stepper {
	path := must(s.instance(ctx, `{"env": "frozen-lake", "autoreset": "next_step"}`))
	return s.stepper(path, echo.MIMEApplicationJSON, []byte(`{"action":1}`))
}

// latenciesWhile times a step every millisecond.
func (st *stepper) latenciesWhile(goOn func() bool) (latencies []time.Duration) {
	for goOn() {
		time.Sleep(time.Millisecond)
		sent := time.Now()
		check(st.step())
		latencies = append(latencies, time.Since(sent))
	}
	return latencies
}

// startLoad asks for work that will not finish by itself. Each solve differs, so that none is shared.
func startLoad(ctx context.Context, s *server, solves, experiments int) (finish func() error) {
	ctx, hangUp := context.WithCancel(ctx)
	var group errgroup.Group
	send := func(route, body string) {
		group.Go(func() error {
			if _, err := s.call(ctx, route, body); !errors.Is(err, context.Canceled) {
				return err
			}
			return nil
		})
	}
	for i := range experiments {
		send("POST /v1/experiments", fmt.Sprintf(`{"envs": ["tiger"], "agents": ["pomcp"], "episodes": 100000, "seed": %d}`, i))
	}
	for i := range solves {
		send("POST /v1/solve", fmt.Sprintf(`{"env": "rock-sample", "discount": 0.99%d, "timeout": 60}`, i))
	}
	return func() error {
		hangUp()
		return group.Wait()
	}
}
