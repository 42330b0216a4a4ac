package runs

import (
	"cmp"
	"context"
	"encoding/json"
	"runtime"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/google/uuid"

	"github.com/beliefgym/beliefgym/api/store"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/strictjson"
)

// Record returns the recorder for a new instance. New runs first have their problem solved. It then
// calls prepare, for whatever else may fail, so that an instance which is refused, or which must
// wait for memory and start again, has created no run and changed none.
func (s *Service) Record(ctx context.Context, source Source, prepare func() error) (*Recorder, error) {
	found, err := s.find(ctx, source)
	if err != nil {
		return nil, err
	}
	var newHeader []byte
	if missing := len(source.names()) - len(found.runs); missing > 0 {
		var scorer *scorer
		if newHeader, scorer, err = s.solveNew(ctx, source, missing); err != nil {
			return nil, err
		}
		defer runtime.KeepAlive(scorer) // until the new runs' buffers have it
	}
	if err := prepare(); err != nil {
		return nil, err
	}
	if newHeader != nil || found.changed {
		if err := s.join(ctx, source, newHeader); err != nil {
			return nil, err
		}
		return s.Resume(ctx, source)
	}
	return s.recorderOf(ctx, source, found), nil
}

// Resume returns the recorder for an instance that has joined its runs before, or nil if they are gone.
// It changes none, since they may be later ones of the same names.
func (s *Service) Resume(ctx context.Context, source Source) (*Recorder, error) {
	source.resumed = true
	found, err := s.find(ctx, source)
	if err != nil {
		return nil, err
	}
	return s.recorderOf(ctx, source, found), nil
}

// foundRuns are those of an instance's runs that exist.
type foundRuns struct {
	runs    []storedRun
	buffers []*buffer // for each name; nil where there is no run
	changed bool      // joining would change a run
}

func (s *Service) recorderOf(ctx context.Context, source Source, found foundRuns) *Recorder {
	if len(found.runs) == 0 {
		return nil
	}
	r := &Recorder{buffers: found.buffers, perEnv: source.PerEnv > 0, created: found.runs[0].Created}
	s.addMemoryless(ctx, found.runs, source.Model)
	return r
}

// find reads an instance's runs, and checks that it may record into them.
func (s *Service) find(ctx context.Context, source Source) (found foundRuns, err error) {
	names := source.names()
	if err := cmp.Or(checkName("group", cmp.Or(source.Group, "none")), checkName("run", names[len(names)-1])); err != nil {
		return found, err
	}
	var places []int
	admitAll := func(tx *store.Tx, decode decoder) error {
		for i, name := range names {
			run, changed, err := source.admitTo(decode(tx.Run(name)))
			if code := envs.CodeOf(err); code == envs.NotFound || code == Conflict && source.resumed { // its own was deleted
				continue
			} else if err != nil {
				return err
			}
			found.runs, found.changed, places = append(found.runs, run), found.changed || changed, append(places, i)
		}
		return nil
	}
	if source.ExperimentSeed != nil { // the check must see every episode that has been played
		err = s.read(ctx, source.Run, admitAll)
	} else {
		err = s.store.Read(ctx, func(tx *store.Tx) error { return admitAll(tx, decodeRun) })
	}
	found.buffers = make([]*buffer, len(names))
	for i := 0; i < len(places) && err == nil; i++ {
		found.buffers[places[i]], err = s.bufferOf(ctx, found.runs[i], source.Model)
	}
	return found, err
}

func checkName(of, name string) error {
	const longest = 100
	if name == "" || utf8.RuneCountInString(name) > longest || envs.Printable(name) != name ||
		strings.TrimSpace(name) != name || strings.Trim(name, ".") == "" || strings.ContainsAny(name, `/\`) {
		return envs.Invalidf(
			"%.120q cannot name a %s: use 1 to %d printable characters, with no slash and no space at either end", name, of, longest)
	}
	return nil
}

// solveNew finds the header and the scorer that some new runs will share, if there is room for them.
func (s *Service) solveNew(ctx context.Context, source Source, count int) ([]byte, *scorer, error) {
	err := s.store.Read(ctx, func(tx *store.Tx) error {
		kept, err := tx.CountRuns()
		if err == nil && kept+count > s.config.MaxRuns {
			return envs.Errorf(envs.LimitExceeded, "the server keeps at most %d runs (the server's --max-runs): delete some", s.config.MaxRuns)
		}
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	m := source.Model
	initial := header{Format: headerFormat, Problem: source.Problem, ModelHash: m.Hash(), Kind: m.Kind()}
	if err := initial.solveBaseline(ctx, s.config.Solve, m); err != nil {
		return nil, nil, err
	}
	scorer, err := s.scorerOf(ctx, &initial, m)
	if err != nil {
		return nil, nil, err
	}
	initial.noteShown(source)
	data, err := strictjson.Marshal(initial)
	return data, scorer, err
}

// join adds the runs that are missing, if it is given their header, and stores what the instance
// changes in each. Another instance may have come first, so it checks them again.
func (s *Service) join(ctx context.Context, source Source, newHeader []byte) error {
	return s.store.Write(ctx, func(tx *store.Tx) error {
		for _, name := range source.names() {
			if newHeader != nil {
				if err := tx.AddRun(store.Run{ID: uuid.NewString(), Name: name, Group: source.Group, Header: newHeader}); err != nil {
					return err
				}
			}
			run, changed, err := source.admitTo(decodeRun(tx.LockRun(name)))
			if err == nil && changed {
				err = cmp.Or(tx.SetRunGroup(run.ID, run.Group), run.save(tx))
			}
			if err != nil && envs.CodeOf(err) != envs.NotFound {
				return err
			}
		}
		return nil
	})
}

// admitTo checks that the instance may record into a run that has been read, and gives the run as it would then be.
func (s Source) admitTo(r storedRun, err error) (_ storedRun, changed bool, _ error) {
	const remedy = ": choose another name, or delete the run"
	switch seed := s.ExperimentSeed; {
	case err != nil:
	case s.Model.Hash() != r.ModelHash:
		recorded, _ := json.Marshal(r.Problem) // it was read from JSON
		err = envs.Errorf(Conflict, "the run %q records another problem, %.200s as it was then"+remedy, r.Name, recorded)
	case seed != nil && r.ExperimentSeed != nil && *r.ExperimentSeed != *seed:
		err = envs.Errorf(Conflict, "the run %q has another experiment_seed"+remedy, r.Name)
	case seed != nil && r.Paired > 0 && !s.resumed:
		err = envs.Errorf(Conflict, "the run %q has played its experiment's episodes already"+remedy, r.Name)
	case s.Group != "" && r.Group != "" && s.Group != r.Group:
		err = envs.Errorf(Conflict, "the run %q is in the group %q"+remedy, r.Name, r.Group)
	default:
		changed = r.noteShown(s) || r.ExperimentSeed == nil && seed != nil || r.Group == "" && s.Group != ""
		r.ExperimentSeed, r.Group = cmp.Or(r.ExperimentSeed, seed), cmp.Or(r.Group, s.Group)
	}
	return r, changed, err
}

// noteShown adds what an instance's agent is sent.
func (h *header) noteShown(source Source) (changed bool) {
	shown := slices.Compact(slices.Sorted(slices.Values(slices.Concat(h.Shown, source.Shown))))
	sawState := h.SawState || source.ShowsState && !source.Model.IsMDP()
	changed = len(shown) > len(h.Shown) || sawState != h.SawState
	h.Shown, h.SawState = shown, sawState
	return changed
}

// shown is all that is known to have been shown. An older run noted only the state.
func (h *header) shown() []string {
	shown := append([]string{}, h.Shown...)
	if h.SawState && !slices.Contains(shown, "state") {
		shown = append(shown, "state")
	}
	return shown
}
