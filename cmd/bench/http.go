package main

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/labstack/echo/v4"
	"golang.org/x/sync/errgroup"
)

// Rates are the median of short rounds, in which the two sides of a ratio take turns.
const (
	httpRounds    = 7
	httpRoundTime = 200 * time.Millisecond
)

func benchHTTP(ctx context.Context, b *bench) error {
	for _, part := range []struct {
		name string
		run  func(context.Context, *bench) error
	}{{"single", benchSingleSteps}, {"batch", benchBatches}, {"memory", benchInstanceMemory}, {"latency", benchLatency}} {
		if b.wants(part.name) {
			if err := part.run(ctx, b); err != nil {
				return fmt.Errorf("%s: %w", part.name, err)
			}
		}
	}
	return nil
}

// constantServerVariable makes this program the baseline of single steps, so that it
// too runs in a process apart from its clients.
const constantServerVariable = "BELIEFGYM_BENCH_CONSTANT_SERVER"

func serveConstant() error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	e := echo.New()
	reply := []byte(`{"observation":0,"reward":0,"terminated":false,"truncated":false,"info":{}}`)
	e.POST("/v1/instances/:id/step", func(c echo.Context) error { return c.JSONBlob(http.StatusOK, reply) })
	fmt.Println("http://" + listener.Addr().String())
	return http.Serve(listener, e)
}

func startConstantServer(ctx context.Context) (*server, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	command := exec.CommandContext(ctx, self)
	command.Env = append(os.Environ(), constantServerVariable+"=1")
	return listening(command)
}

func benchSingleSteps(ctx context.Context, b *bench) error {
	ours, err := b.serve(ctx)
	if err != nil {
		return err
	}
	defer ours.kill()
	constant, err := startConstantServer(ctx)
	if err != nil {
		return err
	}
	defer constant.kill()
	header("Single JSON steps", "Connections", "Steps/s", "Constant echo handler", "Share")
	for _, env := range []string{"frozen-lake", "tiger"} {
		for _, connections := range []int{1, 16} {
			rates, err := singleStepRates(ctx, env, connections, ours, constant)
			if err != nil {
				return err
			}
			row(env, strconv.Itoa(connections), figure(rates[0]), figure(rates[1]), figure(100*rates[0]/rates[1])+"%")
		}
	}
	return nil
}

func singleStepRates(ctx context.Context, env string, connections int, ours, constant *server) ([]float64, error) {
	teams := make([][]*stepper, 2)
	for range connections {
		path, err := ours.instance(ctx, fmt.Sprintf(`{"env": %q, "autoreset": "next_step"}`, env))
		if err != nil {
			return nil, err
		}
		for side, s := range []*server{ours, constant} {
			st, err := s.stepper(path, echo.MIMEApplicationJSON, []byte(`{"action":0}`), []byte(`{"action":1}`), []byte(`{"action":2}`))
			if err != nil {
				return nil, err
			}
			defer st.close()
			teams[side] = append(teams[side], st)
		}
	}
	return medianRates(teams...)
}

// medianRates gives the requests a second of each team of connections.
func medianRates(teams ...[]*stepper) ([]float64, error) {
	rounds := make([][]float64, len(teams))
	for range httpRounds {
		for i, team := range teams {
			rate, err := requestRate(team)
			if err != nil {
				return nil, err
			}
			rounds[i] = append(rounds[i], rate)
		}
	}
	var medians []float64
	for _, rates := range rounds {
		medians = append(medians, slices.Sorted(slices.Values(rates))[httpRounds/2])
	}
	return medians, nil
}

func requestRate(team []*stepper) (float64, error) {
	var group errgroup.Group
	var requests atomic.Int64
	start := time.Now()
	for _, st := range team {
		group.Go(func() (err error) {
			for err == nil && time.Since(start) < httpRoundTime {
				err = st.step()
				requests.Add(1)
			}
			return err
		})
	}
	err := group.Wait()
	return float64(requests.Load()) / time.Since(start).Seconds(), err
}

type batchCase struct {
	env, options   string
	width, actions int
	asJSON         bool
}

func benchBatches(ctx context.Context, b *bench) error {
	s, err := b.serve(ctx)
	if err != nil {
		return err
	}
	defer s.kill()
	header("Batches of random actions, one connection", "Width", "Format", "Million steps/s")
	for _, c := range []batchCase{
		{env: "frozen-lake", width: 4096, actions: 4},
		{env: "frozen-lake", width: 4096, actions: 4, options: `"autoreset": "same_step"`},
		{env: "frozen-lake", width: 4096, actions: 4, options: `"run": "bench"`},
		{env: "frozen-lake", width: 64, actions: 4},
		{env: "frozen-lake", width: 65536, actions: 4},
		{env: "frozen-lake", width: 4096, actions: 4, asJSON: true},
		{env: "taxi", width: 4096, actions: 6},
		{env: "tiger", width: 4096, actions: 3},
		{env: "tiger", width: 4096, actions: 3, options: `"observe": "belief"`},
		{env: "rock-sample", width: 4096, actions: 13},
	} {
		rate, err := c.rate(ctx, s)
		if err != nil {
			return err
		}
		format := "packed"
		if c.asJSON {
			format = "JSON"
		}
		label := c.env
		if c.options != "" {
			label += ", `" + c.options + "`"
		}
		row(label, strconv.Itoa(c.width), format, figure(rate*float64(c.width)/1e6))
	}
	return nil
}

func (c batchCase) rate(ctx context.Context, s *server) (float64, error) {
	request := fmt.Sprintf(`"env": %q, "num_envs": %d`, c.env, c.width)
	if c.options != "" {
		request += ", " + c.options
	}
	path, err := s.instance(ctx, "{"+request+"}")
	if err != nil {
		return 0, err
	}
	contentType := echo.MIMEOctetStream
	if c.asJSON {
		contentType = echo.MIMEApplicationJSON
	}
	st, err := s.stepper(path, contentType, c.bodies()...)
	if err != nil {
		return 0, err
	}
	defer st.close()
	rates, err := medianRates([]*stepper{st})
	if err != nil {
		return 0, err
	}
	return rates[0], nil
}

func (c batchCase) bodies() (bodies [][]byte) {
	const distinct = 31
	random, actions := rand.New(rand.NewPCG(1, 2)), make([]int32, c.width)
	for range distinct {
		for i := range actions {
			actions[i] = random.Int32N(int32(c.actions))
		}
		body, _ := binary.Append(nil, binary.LittleEndian, actions) // integers always encode
		if c.asJSON {
			body, _ = json.Marshal(map[string]any{"action": actions})
		}
		bodies = append(bodies, body)
	}
	return bodies
}
