package instances_test

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/google/uuid"
	"go.uber.org/zap"

	"github.com/beliefgym/beliefgym/api/instances"
	"github.com/beliefgym/beliefgym/api/models"
	"github.com/beliefgym/beliefgym/api/store"
	"github.com/beliefgym/beliefgym/api/store/storetest"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/envtest"
	"github.com/beliefgym/beliefgym/envs/strictjson"
)

// newRegistry needs a database only to restore instances, since it plays built-in environments.
func newRegistry() *instances.Registry { return registryOn(nil) }

func registryOn(db *store.Store) *instances.Registry {
	return instances.NewRegistry(instances.Config{
		Models: models.New(nil, envs.Limits{}, 1<<20), Store: db, Log: zap.NewNop(), Serving: context.Background(),
		Limits: instances.Limits{Count: 100, Width: 4096, Reply: 1 << 20, Memory: 1 << 30},
	})
}

func databaseWith(t *testing.T, rows []store.Instance) *store.Store {
	db := storetest.OpenFile(t)
	envtest.OK(t, db.SaveInstances(t.Context(), "", rows))
	return db
}

func started(tb testing.TB, r *instances.Registry, options string) *instances.Instance {
	var request instances.CreateRequest
	if err := strictjson.Trusted([]byte(options), &request); err != nil {
		tb.Fatal(err)
	}
	in := envtest.Must(r.Create(tb.Context(), request))
	envtest.Must(r.Reset(in, instances.ResetRequest{}, instances.JSON, nil))
	return in
}

func step(r *instances.Registry, in *instances.Instance, body string) string {
	var request instances.StepRequest
	envtest.Must(0, request.ReadJSON([]byte(body), in))
	return string(envtest.Must(r.Step(in, &request, instances.JSON, nil)))
}

func isJSON(data []byte) bool { return strictjson.Check(data) == nil }

// FuzzRequests reads any bytes as each kind of request. A refusal must have a code and
// change nothing, and any other reply must have its promised form.
func FuzzRequests(f *testing.F) {
	for _, seed := range []string{
		"", "\x00\x00\x00\x00\x01\x00\x00\x00", "\xff\xff\xff\xff\x00\x00\x00\x80",
		`{"action": [0, "listen"], "seq": 1}`, `{"seed": [1, null], "reset_mask": [true, false], "seq": 2}`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		r := newRegistry()
		for _, options := range []string{`"env": "four-state"`, `"env": "tiger", "observe": "belief", "autoreset": "same_step", "horizon": 1`} {
			in := started(t, r, `{"num_envs": 2, "seed": 0, `+options+`}`)
			last := envtest.Must(r.Describe(in)).Packed
			size := last[len(last)-1].Offset + last[len(last)-1].Bytes
			var request instances.StepRequest
			check := func(readError error, call func() ([]byte, error), wellFormed func([]byte) bool) {
				reply, err, steps := []byte(nil), readError, r.Stats().Steps
				if err == nil {
					reply, err = call()
				}
				if err == nil && !wellFormed(reply) || err != nil && (envs.CodeOf(err) == "" || r.Stats().Steps != steps) {
					t.Errorf("got %q, %v", reply, err)
				}
			}
			check(request.ReadPacked(body, in), func() ([]byte, error) { return r.Step(in, &request, instances.Packed, nil) },
				func(reply []byte) bool { return len(reply) == size })
			check(request.ReadJSON(body, in), func() ([]byte, error) { return r.Step(in, &request, instances.JSON, nil) }, isJSON)
			reset, err := instances.ReadReset(body)
			check(err, func() ([]byte, error) { return r.Reset(in, reset, instances.JSON, nil) }, isJSON)
		}
	})
}

func TestAPackedStepAllocatesNothing(t *testing.T) {
	r := newRegistry()
	in, body := started(t, r, `{"env": "taxi", "num_envs": 64, "autoreset": "same_step"}`), make([]byte, 4*64)
	var request instances.StepRequest
	var reply []byte
	if allocations := testing.AllocsPerRun(300, func() {
		envtest.Must(0, request.ReadPacked(body, in))
		request.Seq = instances.Sequence{Number: uint64(r.Stats().Steps), Given: true}
		reply = envtest.Must(r.Step(in, &request, instances.Packed, reply[:0]))
	}); allocations != 0 {
		t.Errorf("a step allocates %v times", allocations)
	}
}

var writeFixture = flag.String("write-fixture", "", "save instances to this new file, for a new version of the format")

// fixture is what one version saved, and what its instances then replied.
type fixture struct {
	Rows    []store.Instance
	Replies map[string][]string
}

var fixtureSteps = []string{`{"action": [0, 1], "seq": 5}`, `{"action": [0, 0]}`, `{"action": [1, 0]}`, `{"action": [0, 1]}`}

func TestInstancesSavedByVersion1CarryOn(t *testing.T) {
	if *writeFixture != "" {
		envtest.Must(0, os.WriteFile(*writeFixture, envtest.Must(json.MarshalIndent(newFixture(t), "", " ")), 0o600))
	}
	var saved fixture
	envtest.Must(0, strictjson.Trusted(envtest.Must(os.ReadFile("testdata/saved-1.json")), &saved))
	r := registryOn(databaseWith(t, saved.Rows))
	if len(saved.Replies) == 0 {
		t.Fatal("the fixture is empty")
	}
	for id, replies := range saved.Replies {
		for i, want := range replies {
			if got := step(r, envtest.Must(r.Get(id)), fixtureSteps[i]); got != want {
				t.Errorf("step %d gave %s, want %s", i, got, want)
			}
		}
	}

	saved.Rows[0].State[0]++
	db := databaseWith(t, saved.Rows)
	restored := registryOn(db).List(uuid.Nil, 10).Total
	if left, _, err := db.SavedInstances(t.Context()); len(left) != 1 || restored != 1 {
		t.Errorf("with a later version's row, %d are left and %d restored: %v", len(left), restored, err)
	}
}

func newFixture(t *testing.T) fixture {
	r := newRegistry()
	var all []*instances.Instance
	for _, options := range []string{
		`"env": "taxi", "horizon": 3, "experiment_seed": 1`, `"env": "tiger", "autoreset": "same_step", "horizon": 4, "reveal_state": true`,
	} {
		in := started(t, r, `{"num_envs": 2, `+options+`}`)
		step(r, in, fixtureSteps[1])
		envtest.Must(r.Belief(in, 0))
		step(r, in, fixtureSteps[0])
		all = append(all, in)
	}
	saved := fixture{envtest.Must(r.Save()), map[string][]string{}}
	again := registryOn(databaseWith(t, saved.Rows))
	for _, in := range all {
		for _, body := range fixtureSteps {
			saved.Replies[in.ID()] = append(saved.Replies[in.ID()], step(again, envtest.Must(again.Get(in.ID())), body))
		}
	}
	return saved
}

func BenchmarkJSONStep(b *testing.B) {
	for _, width := range []int{1, 4096} {
		b.Run(strconv.Itoa(width), func(b *testing.B) {
			r := newRegistry()
			in := started(b, r, fmt.Sprintf(`{"env": "frozen-lake", "num_envs": %d}`, width))
			body := []byte(`{"action": [1` + strings.Repeat(", 2", width-1) + `]}`)
			var request instances.StepRequest
			var reply []byte
			for b.Loop() {
				envtest.Must(0, request.ReadJSON(body, in))
				reply = envtest.Must(r.Step(in, &request, instances.JSON, reply[:0]))
			}
		})
	}
}
