package mcp

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"go.uber.org/zap"

	"github.com/beliefgym/beliefgym/api/instances"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/admission"
	"github.com/beliefgym/beliefgym/envs/strictjson"
)

// Turn is all that a reset or a step tells the agent. An instance's info is left out.
type Turn struct {
	Episode     string   `json:"episode,omitempty"`
	Observation string   `json:"observation"`
	Reward      *float64 `json:"reward"` // null after a reset
	Terminated  bool     `json:"terminated"`
	Truncated   bool     `json:"truncated"`
}

// Done reports whether the episode has ended.
func (t Turn) Done() bool { return t.Terminated || t.Truncated }

// list gives names alone, since a summary may say how to play.
func (a *Adapter) list(ctx context.Context, setting Setting) (*sdk.CallToolResult, error) {
	names := []string{setting.Env}
	if setting.Env == "" {
		err := admission.RunApart(ctx, func(ctx context.Context) error {
			listing, err := a.List(ctx)
			names = nil
			for _, env := range listing.Envs {
				names = append(names, env.Name)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return textResult(strings.Join(names, "\n"), map[string]any{"environments": names}), nil
}

func (a *Adapter) reset(ctx context.Context, setting Setting, arguments []byte) (*sdk.CallToolResult, error) {
	var given struct {
		Env string `json:"env"`
	}
	if err := strictjson.Decode(arguments, &given); err != nil {
		return nil, envs.Invalidf("%v. Whoever set up this server has fixed all else", err)
	}
	instance, err := a.open(ctx, setting, given.Env)
	if err != nil {
		return nil, err
	}
	turn, err := turnOf(a.Instances.Reset(instance, instances.ResetRequest{}, instances.JSON, nil))
	if err != nil {
		return nil, err
	}
	if setting.Shared != nil {
		return textResult(turn.Observation, turn), nil
	}
	turn.Episode = instance.ID()
	return textResult(fmt.Sprintf("Episode: %s\n\n%s", turn.Episode, turn.Observation), turn), nil
}

// open finds the instance for a new episode.
func (a *Adapter) open(ctx context.Context, setting Setting, chosen string) (instance *instances.Instance, err error) {
	options := setting.Options
	options.Env, options.Observe = cmp.Or(chosen, setting.Env), instances.ObserveText
	switch {
	case options.Env == "":
		return nil, envs.Invalidf("env is missing: give a name from %s", listTool)
	case setting.Env != "" && options.Env != setting.Env:
		return nil, envs.Invalidf("the only environment here is %q", setting.Env)
	case setting.Shared != nil:
		return a.shared(setting)
	case setting.Env == "" && options.Run != "":
		options.Run += "." + options.Env // a run belongs to one problem
	}
	err = admission.RunApart(ctx, func(ctx context.Context) error {
		if options.ExperimentSeed != nil { // one instance plays an experiment's episodes in order
			instance, err = a.Instances.FindOrCreate(ctx, options)
		} else {
			instance, err = a.Instances.Create(ctx, instances.CreateRequest{Options: options})
		}
		return err
	})
	switch code := envs.CodeOf(err); {
	case code == envs.NotFound && setting.Env != "":
		return nil, envs.Errorf(code, "the URL names %.120q, but there is no such environment: whoever set up this server must correct it", options.Env)
	case code == envs.NotFound:
		return nil, envs.Errorf(code, "there is no environment %.120q: call %s", options.Env, listTool)
	}
	return instance, a.hideSetting(err)
}

func (a *Adapter) shared(setting Setting) (*instances.Instance, error) {
	instance, err := setting.Shared()
	if err == nil && !instance.SendsOneText() {
		return nil, envs.Invalidf(`the tools need observe="text"`)
	}
	return instance, a.hideSetting(err)
}

// hideSetting leaves the cause of a refused instance to the log. It may quote a start, a
// parameter or the problem of another run, none of which the agent may read.
func (a *Adapter) hideSetting(err error) error {
	code := envs.CodeOf(err)
	if code == "" || code == envs.AtCapacity {
		return err
	}
	a.Log.Warn("an agent's episode cannot start", zap.Error(err))
	return envs.Errorf(code, "the episode cannot start (%s): whoever set up this server will find the cause in its log", code)
}

func (a *Adapter) step(setting Setting, arguments []byte) (*sdk.CallToolResult, error) {
	var given struct {
		Episode string    `json:"episode"`
		Action  *envs.Ref `json:"action"`
	}
	if err := strictjson.Decode(arguments, &given); err != nil {
		return nil, envs.Invalidf("%v", err)
	}
	if given.Action == nil {
		return nil, envs.Invalidf("action is missing: give one of those that reset listed")
	}
	instance, err := a.find(setting, given.Episode)
	if err != nil {
		return nil, err
	}
	// Where actions are named 1, 2 and 3, a model that sends the number 1 means the name.
	action, err := instance.Model().Actions.Resolve("action", envs.Ref{Name: cmp.Or(given.Action.Name, strconv.Itoa(given.Action.Index))})
	if err != nil {
		return nil, err
	}
	turn, err := turnOf(a.Instances.Step(instance, &instances.StepRequest{Actions: []int32{int32(action)}}, instances.JSON, nil))
	if err != nil {
		return nil, err
	}
	if turn.Done() && setting.Shared == nil && setting.ExperimentSeed == nil {
		_ = a.Instances.Delete(instance) // it fails only for one that has just been deleted
	}
	turn.Episode = given.Episode
	return textResult(fmt.Sprintf("Reward: %g\n%s", *turn.Reward, turn.Observation), turn), nil
}

// find gives the instance of an episode under way.
func (a *Adapter) find(setting Setting, episode string) (*instances.Instance, error) {
	if setting.Shared != nil {
		return a.shared(setting)
	}
	instance, err := a.Instances.Get(episode)
	if code := envs.CodeOf(err); code == envs.NotFound || code == instances.Expired || err == nil && !instance.SendsOneText() {
		return nil, envs.Errorf(envs.NotFound,
			"no episode %.60q is under way: give the episode exactly as reset returned it, or call reset if it has ended or expired", episode)
	}
	return instance, err
}

func turnOf(reply []byte, err error) (turn Turn, _ error) {
	if err == nil {
		err = strictjson.Trusted(reply, &turn)
	}
	return turn, err
}
