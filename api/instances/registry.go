package instances

import (
	"context"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
	"go.uber.org/zap"
	"golang.org/x/sync/singleflight"

	"github.com/beliefgym/beliefgym/agents/grading"
	"github.com/beliefgym/beliefgym/api/models"
	"github.com/beliefgym/beliefgym/api/runs"
	"github.com/beliefgym/beliefgym/api/store"
	"github.com/beliefgym/beliefgym/api/weakmap"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/admission"
	"github.com/beliefgym/beliefgym/planners"
)

// Config is what a [Registry] needs.
type Config struct {
	Models *models.Library
	Limits Limits
	Memory *admission.Budget
	Runs   *runs.Service   // needed only by instances that name a run
	Solve  planners.Solver // needed only by instances that are graded
	Store  *store.Store
	Log    *zap.Logger

	Name      string          // under which the server saves instances
	Transient bool            // it restores none
	Serving   context.Context // ends when the server stops. A restoration outlasts the request that began it
}

// Registry holds the live instances. It is safe for concurrent use.
type Registry struct {
	config   Config
	started  time.Time
	budget   budget
	endings  endings
	creating singleflight.Group // for the calls that must not make two instances
	values   weakmap.Map[grading.Values]
	saved    savedRows
	saving   sync.RWMutex // keeps instances from being restored behind a save

	mu   sync.RWMutex
	live map[uuid.UUID]*Instance

	steps, created, expiries atomic.Int64
}

// NewRegistry returns an empty registry.
func NewRegistry(config Config) *Registry {
	return &Registry{
		config: config, started: time.Now(), budget: newBudget(config.Limits, config.Memory),
		endings: newEndings(), live: map[uuid.UUID]*Instance{},
	}
}

func (r *Registry) now() time.Duration { return time.Since(r.started) }

// seedOrFresh draws below 2^53, so that a reader of JSON who uses floats still replays the seed.
func seedOrFresh(seed *uint64) uint64 {
	if seed != nil {
		return *seed
	}
	return rand.Uint64N(1 << 53)
}

// Create makes an instance, which then needs a reset.
func (r *Registry) Create(ctx context.Context, request CreateRequest) (*Instance, error) {
	if err := request.nameRuns(); err != nil {
		return nil, err
	}
	loaded, err := r.load(ctx, request)
	if err != nil {
		return nil, err
	}
	return r.admit(ctx, request.Options, loaded, func(in *Instance) error {
		start := func() error {
			err := r.start(ctx, in, request.Seed)
			if err == nil && request.ExperimentSeed != nil {
				in.batch.Follow(*request.ExperimentSeed)
			}
			return err
		}
		if request.Run == "" {
			return start()
		}
		recorder, err := r.config.Runs.Record(ctx, in.setup.source(loaded.Model), start)
		if recorder != nil {
			in.recording = recorder.Attach(&in.batch, nil)
		}
		return err
	})
}

// load checks a request, and finds its model.
func (r *Registry) load(ctx context.Context, request CreateRequest) (*models.Loaded, error) {
	if request.Seed != nil && request.ExperimentSeed != nil {
		return nil, envs.Invalidf("give seed or experiment_seed, not both")
	}
	if err := r.config.Limits.checkWidth(request.NumEnvs); err != nil {
		return nil, err
	}
	return r.config.Models.Load(ctx, request.Problem)
}

// start gives an instance episodes that have not begun, and their grader.
func (r *Registry) start(ctx context.Context, in *Instance, seed *uint64) error {
	grader, err := r.graderOf(ctx, in.setup)
	if err != nil {
		return err
	}
	in.seed = seedOrFresh(seed)
	in.batch = envs.NewBatch(&in.setup.rules, in.setup.width(), in.seed)
	in.gradeWith(grader, nil)
	return nil
}

// newID is ordered by time, so that listing by id lists by age. It panics only if
// the system has no randomness, which Go treats as fatal anyway.
func newID() uuid.UUID { return uuid.Must(uuid.NewV7()) }

// admit makes room for an instance, has fill give it its episodes, and makes it live.
func (r *Registry) admit(ctx context.Context, options Options, loaded *models.Loaded, fill func(*Instance) error) (*Instance, error) {
	fresh, err := newSetup(ctx, options, loaded)
	if err != nil {
		return nil, err
	}
	if bytes := fresh.footprint(); bytes <= r.config.Limits.Memory { // or else reserve refuses it, and says why
		if err := admission.Hold(ctx, bytes); err != nil {
			return nil, err
		}
	}
	shared, err := r.budget.reserve(fresh)
	if err != nil {
		return nil, err
	}
	in := &Instance{setup: shared}
	defer func() {
		if in.id == uuid.Nil { // also after a panic
			r.budget.release(shared)
		}
	}()
	if err := fill(in); err != nil {
		return nil, err
	}
	in.id = newID()
	r.add(in, r.now())
	return in, nil
}

func (r *Registry) add(in *Instance, used time.Duration) {
	in.used = used
	r.mu.Lock()
	defer r.mu.Unlock()
	r.live[in.id] = in
	r.created.Add(1)
}

// Get finds an instance, and restores it if it is saved.
func (r *Registry) Get(id string) (*Instance, error) {
	parsed, err := uuid.Parse(id)
	if err != nil {
		return nil, envs.Errorf(envs.NotFound, "there is no instance %.60q: an id is the uuid that POST /v1/instances returned", id)
	}
	in := r.find(parsed)
	if in == nil && !r.config.Transient && !r.endings.ended.Contains(parsed) {
		if err := r.restoreID(parsed); err != nil {
			return nil, err
		}
		in = r.find(parsed)
	}
	if in == nil {
		return nil, r.missing(parsed)
	}
	return in, nil
}

func (r *Registry) find(id uuid.UUID) *Instance {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.live[id]
}

// Delete ends an instance. Its unfinished episodes count as abandoned.
func (r *Registry) Delete(in *Instance) error {
	if err := r.lock(in); err != nil {
		return err
	}
	defer in.mu.Unlock()
	r.endings.add(in.id, false)
	r.remove(in)
	return nil
}

// DeleteAll deletes every instance.
func (r *Registry) DeleteAll() {
	for in := range r.all {
		_ = r.Delete(in) // it fails only for one that has just been deleted
	}
}

// remove takes out a locked instance.
func (r *Registry) remove(in *Instance) {
	in.closed = true
	in.batch.Abandon()
	r.mu.Lock()
	delete(r.live, in.id)
	r.mu.Unlock()
	r.budget.release(in.setup)
}

// all yields the instances in no order. It holds no lock while it yields, and so holds up
// no step: a map may change between two rounds of a loop over it.
func (r *Registry) all(yield func(*Instance) bool) {
	r.mu.RLock()
	for _, in := range r.live {
		r.mu.RUnlock()
		if !yield(in) {
			return
		}
		r.mu.RLock()
	}
	r.mu.RUnlock()
}

// MakeRoomToRecord is [runs.Service.MakeRoom]. A narrow batch cannot outrun the writer, and is spared the check.
func (r *Registry) MakeRoomToRecord(ctx context.Context, in *Instance) error {
	const wide = 256
	if in.setup.Run == "" || in.setup.width() < wide {
		return nil
	}
	return r.config.Runs.MakeRoom(ctx, in.setup.Run)
}

// Stats are a registry's counts, for metrics.
type Stats struct {
	Live, Bytes             int64
	Steps, Created, Expired int64
}

// Stats reads the counts.
func (r *Registry) Stats() Stats {
	live, bytes := r.budget.used()
	return Stats{Live: int64(live), Bytes: bytes, Steps: r.steps.Load(), Created: r.created.Load(), Expired: r.expiries.Load()}
}
