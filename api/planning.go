package api

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/beliefgym/beliefgym/agents"
	"github.com/beliefgym/beliefgym/agents/decision"
	"github.com/beliefgym/beliefgym/agents/experiment"
	"github.com/beliefgym/beliefgym/agents/policytree"
	"github.com/beliefgym/beliefgym/api/views"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/admission"
	"github.com/beliefgym/beliefgym/envs/problem"
	"github.com/beliefgym/beliefgym/planners"
)

// BaselineRequest asks for the baseline of a problem, with no instance.
type BaselineRequest struct {
	problem.Problem
	Timeout planners.Duration `json:"timeout,omitzero" doc:"For all the figures together; by default 10s"`
}

func (s *Server) addPlanningRoutes() {
	tags := []string{"Planning"}
	post(s, huma.Operation{
		OperationID: "solve", Path: "/v1/solve", Tags: tags,
		Summary: "Bound the optimum of a problem, or the best with limited memory", Description: "Solutions are cached by content. Hanging up cancels the solve.",
	}, func(ctx context.Context, request planners.SolveRequest) (*planners.SolveResponse, error) {
		if err := s.solves.CheckTimeout(request.Timeout); err != nil {
			return nil, err
		}
		return planners.Answer(ctx, s.models.Model, s.solves.Solve, request)
	})

	post(s, huma.Operation{OperationID: "baseline", Path: "/v1/baseline", Tags: tags, Summary: "Find what an agent is measured against"},
		func(ctx context.Context, request BaselineRequest) (*planners.Baseline, error) {
			m, err := s.models.Model(ctx, request.Problem)
			if err != nil {
				return nil, err
			}
			return s.baseline(ctx, m, request.Timeout)
		})

	post(s, huma.Operation{OperationID: "belief", Path: "/v1/belief", Tags: tags, Summary: "Follow the belief along a history"},
		func(ctx context.Context, request problem.BeliefRequest) (*problem.BeliefResponse, error) {
			return problem.Track(ctx, s.models.Model, request)
		})

	post(s, huma.Operation{OperationID: "likeliest", Path: "/v1/belief/likeliest", Tags: tags, Summary: "Sum up a belief's last update by its likeliest states"},
		func(ctx context.Context, request views.LikeliestRequest) (*views.Likeliest, error) {
			return views.TrackLikeliest(ctx, s.models.Model, request)
		})

	post(s, huma.Operation{OperationID: "trace", Path: "/v1/trace", Tags: tags, Summary: "Follow an MDP planner's sweeps or rounds around one state"},
		func(ctx context.Context, request views.TraceRequest) (*views.TraceResponse, error) {
			if err := s.solves.CheckTimeout(request.Timeout); err != nil {
				return nil, err
			}
			return views.TraceAround(ctx, s.models.Model, s.solves.Solve, request)
		})

	post(s, huma.Operation{OperationID: "decide", Path: "/v1/decide", Tags: tags, Summary: "Ask what each agent would do at a belief"}, s.decide)

	post(s, huma.Operation{OperationID: "evaluate", Path: "/v1/evaluate", Tags: tags, Summary: "Find what a policy earns"}, s.evaluate)

	post(s, huma.Operation{OperationID: "explain", Path: "/v1/explain", Tags: tags, Summary: "Show what a policy does, as a tree"}, s.explain)
}

func (s *Server) decide(ctx context.Context, request decision.DecideRequest) (*decision.DecideResponse, error) {
	if err := cmp.Or(s.solves.CheckTimeout(request.Timeout), agents.CheckTimeouts(request.Agents, s.solves.CheckTimeout)); err != nil {
		return nil, err
	}
	request.Timeout = cmp.Or(request.Timeout, s.solves.Capped(agents.DefaultTimeout))
	return through(ctx, s.decisions, func(ctx context.Context) (*decision.DecideResponse, error) {
		return decision.Decide(ctx, s.models.Model, s.solves.Solve, request)
	})
}

// evaluate is bounded as a solve is, since it too fills the cores for as long as it is asked to.
func (s *Server) evaluate(ctx context.Context, request experiment.EvaluateRequest) (*experiment.Evaluation, error) {
	if err := s.solves.CheckTimeout(request.Timeout); err != nil {
		return nil, err
	}
	limit := s.config.Solves.MaxTimeout
	request.Timeout = cmp.Or(request.Timeout, min(agents.DefaultTimeout, limit/2)) // which leaves time to simulate
	engine := experiment.Engine{Load: s.models.Model, Solve: s.solves.Solve, Workers: s.config.Cores}
	tooLong := envs.Errorf(envs.LimitExceeded, "the evaluation exceeded the limit of %v (the server's --max-timeout): ask for fewer episodes", limit)
	return through(ctx, s.evaluations, within(limit, tooLong, func(ctx context.Context) (*experiment.Evaluation, error) {
		return engine.Evaluate(ctx, request, experiment.Watch{})
	}))
}

// explain has the server's longest time-out for the solve, and as long again for the tree.
func (s *Server) explain(ctx context.Context, request policytree.ExplainRequest) (*policytree.Tree, error) {
	if err := s.solves.CheckTimeout(request.Timeout); err != nil {
		return nil, err
	}
	request.Timeout = cmp.Or(request.Timeout, s.solves.Capped(agents.DefaultTimeout))
	limit := s.config.Solves.MaxTimeout
	tooLong := envs.WithOptions(envs.Errorf(envs.LimitExceeded,
		"the tree took longer than the limit of %v (the server's --max-timeout): cut it sooner", limit), "depth", "min_prob")
	return through(ctx, s.decisions, within(request.Timeout+limit, tooLong, func(ctx context.Context) (*policytree.Tree, error) {
		return policytree.Explain(ctx, s.models.Model, s.solves.Solve, request)
	}))
}

// within gives work a time limit, which counts from each start.
func within[T any](limit planners.Duration, tooLong error, work func(context.Context) (T, error)) func(context.Context) (T, error) {
	return func(ctx context.Context) (T, error) {
		ctx, cancel := context.WithTimeout(ctx, time.Duration(limit))
		defer cancel()
		answer, err := work(ctx)
		if errors.Is(err, context.DeadlineExceeded) {
			err = tooLong
		}
		return answer, err
	}
}

// through runs work, which draws its larger tables itself, within a gate.
func through[T any](ctx context.Context, gate *admission.Gate, work func(context.Context) (T, error)) (answer T, err error) {
	refused := gate.Do(ctx, func(ctx context.Context, _ int64) bool {
		answer, err = work(ctx)
		return false
	})
	return answer, cmp.Or(refused, err)
}

func (s *Server) baseline(ctx context.Context, m *envs.Model, timeout planners.Duration) (*planners.Baseline, error) {
	if err := s.solves.CheckTimeout(timeout); err != nil {
		return nil, err
	}
	return planners.Baselines(ctx, s.solves.Solve, m, cmp.Or(timeout, s.solves.Capped(planners.DefaultBaselineTimeout)))
}
