package main

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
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

func benchHTTP(b *bench) {
	for _, part := range []suite{
		{name: "single", run: benchSingleSteps}, {name: "batch", run: benchBatches},
		{name: "memory", run: benchInstanceMemory}, {name: "latency", run: benchLatency},
	} {
		if b.wants(part.name) {
			part.run(b)
		}
	}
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

func benchSingleSteps(b *bench) {
	ours := b.serve()
	defer ours.kill()
	self := b.command(must(os.Executable()))
	self.Env = append(self.Env, constantServerVariable+"=1")
	constant := listening(self)
	defer constant.kill()
	header("Single JSON steps", "Connections", "Steps/s", "Constant echo handler", "Share")
	actions := [][]byte{[]byte(`{"action":0}`), []byte(`{"action":1}`), []byte(`{"action":2}`)}
	for _, env := range []string{"frozen-lake", "tiger"} {
		for _, connections := range []int{1, 16} {
			var toOurs, toConstant []*stepper
			for range connections {
				path := must(ours.instance(b.ctx, fmt.Sprintf(`{"env": %q, "autoreset": "next_step"}`, env)))
				toOurs = append(toOurs, ours.stepper(path, echo.MIMEApplicationJSON, actions...))
				toConstant = append(toConstant, constant.stepper(path, echo.MIMEApplicationJSON, actions...))
			}
			rates := medianRates(toOurs, toConstant)
			row(env, strconv.Itoa(connections), figure(rates[0]), figure(rates[1]), figure(100*rates[0]/rates[1])+"%")
		}
	}
}

// medianRates gives the requests a second of each side, which is a set of connections.
func medianRates(sides ...[]*stepper) (medians []float64) {
	rounds := make([][]float64, len(sides))
	for range httpRounds {
		for i, side := range sides {
			rounds[i] = append(rounds[i], requestRate(side))
		}
	}
	for _, rates := range rounds {
		medians = append(medians, percentile(rates, 50))
	}
	return medians
}

func requestRate(connections []*stepper) float64 {
	var group errgroup.Group
	var requests atomic.Int64
	start := time.Now()
	for _, st := range connections {
		group.Go(func() (err error) {
			for err == nil && time.Since(start) < httpRoundTime {
				err = st.step()
				requests.Add(1)
			}
			return err
		})
	}
	check(group.Wait())
	return float64(requests.Load()) / time.Since(start).Seconds()
}

type batchCase struct {
	env, options   string
	width, actions int
	asJSON         bool
}

func benchBatches(b *bench) {
	s := b.serve()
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
		format := "packed"
		if c.asJSON {
			format = "JSON"
		}
		label := c.env
		if c.options != "" {
			label += ", `" + c.options + "`"
		}
		row(label, strconv.Itoa(c.width), format, figure(medianRates(c.connect(b, s))[0]*float64(c.width)/1e6))
	}
}

// benchRuns times batches with and without recording, in alternating rounds.
func benchRuns(b *bench) {
	s := b.serve()
	defer s.kill()
	header("Recording a run, packed batches", "Width", "Million steps/s", "Recorded", "Cost")
	for _, c := range []batchCase{
		{env: "frozen-lake", width: 64, actions: 4},
		{env: "frozen-lake", width: 4096, actions: 4},
		{env: "taxi", width: 4096, actions: 6},
		{env: "tiger", width: 4096, actions: 3},
	} {
		recorded := c
		recorded.options = fmt.Sprintf(`"run": %q`, c.env)
		rates, millions := medianRates(c.connect(b, s), recorded.connect(b, s)), float64(c.width)/1e6
		row(c.env, strconv.Itoa(c.width), figure(rates[0]*millions), figure(rates[1]*millions), cost(rates[0], rates[1]))
	}
}

// connect creates the case's batch, and opens one connection to it.
func (c batchCase) connect(b *bench, s *server) []*stepper {
	request := fmt.Sprintf(`"env": %q, "num_envs": %d`, c.env, c.width)
	if c.options != "" {
		request += ", " + c.options
	}
	contentType := echo.MIMEOctetStream
	if c.asJSON {
		contentType = echo.MIMEApplicationJSON
	}
	return []*stepper{s.stepper(must(s.instance(b.ctx, "{"+request+"}")), contentType, c.bodies()...)}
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
