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

func benchInstanceMemory(ctx context.Context, b *bench) error {
	header("100,000 single instances, each reset and stepped", "Server's peak resident memory")
	for _, env := range []string{"frozen-lake", "tiger"} {
		s, err := b.serve(ctx)
		if err != nil {
			return err
		}
		err = fillWithInstances(ctx, s, env, 100_000)
		peak := s.kill()
		if err != nil {
			return err
		}
		row(env, figure(peak)+" MB")
	}
	return nil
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

func benchLatency(ctx context.Context, b *bench) error {
	header("Latency of a step, sent every millisecond", "Server's busy cores", "Median", "99th percentile", "Longest")
	for _, load := range []struct {
		label               string
		solves, experiments int
	}{{"idle", 0, 0}, {"1 solve and 1 experiment", 1, 1}, {"8 solves and 4 experiments", 8, 4}} {
		s, err := b.serve(ctx)
		if err != nil {
			return err
		}
		cores, latencies, err := latenciesUnder(ctx, s, load.solves, load.experiments)
		s.kill()
		if err != nil {
			return err
		}
		slices.Sort(latencies)
		percentile := func(p int) string { return duration(latencies[(len(latencies)-1)*p/100]) }
		row(load.label, fmt.Sprintf("%.1f", cores), percentile(50), percentile(99), percentile(100))
	}
	return nil
}

// latenciesUnder also gives the cores that the server kept busy, which shows that the load was real.
func latenciesUnder(ctx context.Context, s *server, solves, experiments int) (cores float64, latencies []time.Duration, err error) {
	const warmUp, measured = 500 * time.Millisecond, 4 * time.Second
	path, err := s.instance(ctx, `{"env": "frozen-lake", "autoreset": "next_step"}`)
	if err != nil {
		return 0, nil, err
	}
	st, err := s.stepper(path, echo.MIMEApplicationJSON, []byte(`{"action":1}`))
	if err != nil {
		return 0, nil, err
	}
	defer st.close()
	finish := startLoad(ctx, s, solves, experiments)
	time.Sleep(warmUp)
	before, errBefore := s.metrics(ctx)
	start := time.Now()
	for err == nil && time.Since(start) < measured {
		time.Sleep(time.Millisecond)
		sent := time.Now()
		err = st.step()
		latencies = append(latencies, time.Since(sent))
	}
	after, errAfter := s.metrics(ctx)
	const cpu = "process_cpu_seconds_total"
	return (after[cpu] - before[cpu]) / time.Since(start).Seconds(), latencies, errors.Join(err, errBefore, errAfter, finish())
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
