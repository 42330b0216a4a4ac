package openenv

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"sync"

	"github.com/coder/websocket"
	"github.com/google/uuid"

	"github.com/beliefgym/beliefgym/api/instances"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/admission"
	"github.com/beliefgym/beliefgym/envs/strictjson"
)

// session is one WebSocket. Its first reset creates its instance.
type session struct {
	*Adapter
	env string
	id  string // given by an MCP client

	mu        sync.Mutex // tools are called from other goroutines
	closed    bool
	options   []byte // the JSON that the instance was created from
	instance  *instances.Instance
	names     envs.Space // of what the instance shows
	episodeID *string
}

// serve answers messages in order, until either side ends the session.
func (s *session) serve(socket *websocket.Conn) {
	for {
		_, text, err := socket.Read(s.Stopping)
		if err != nil {
			return
		}
		reply, last := s.answer(text)
		if reply != nil && s.send(socket, reply) != nil {
			return
		}
		if last {
			s.close()
			_ = socket.Close(websocket.StatusNormalClosure, "") // the client may be gone already
			return
		}
	}
}

func (s *session) send(socket *websocket.Conn, reply *message) error {
	encoded, _ := json.Marshal(reply) // its raw parts come from the instance
	ctx, cancel := context.WithTimeout(s.Stopping, s.TimeToSend(len(encoded)))
	defer cancel()
	return socket.Write(ctx, websocket.MessageText, encoded)
}

func (s *session) answer(text []byte) (reply *message, last bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var request struct {
		Type string
		Data fields
	}
	if strictjson.Check(text) != nil {
		return failure{Code: invalidJSON, Message: "the message is not JSON"}.reply()
	}
	err := strictjson.Decode(text, &request, strictjson.Tolerant) // the envelope is OpenEnv's to extend
	switch {
	case err != nil:
		err = envs.Invalidf(`a message is an object such as {"type": "step", "data": {"action": 0}}`)
	case request.Type == "reset":
		reply, err = s.reset(request.Data)
	case request.Type == "step" && request.Data["type"] != nil:
		reply, err = s.stepWithTool(request.Data)
	case request.Type == "step":
		reply, err = s.step(request.Data)
	case request.Type == "state":
		reply = &message{"state", s.state()}
	case request.Type == "close":
		return nil, true
	default:
		return failure{Code: unknownType, Message: "the type of a message is reset, step, state or close"}.reply()
	}
	if err != nil {
		return failureOf(s.MCP.Describe(err)).reply()
	}
	return reply, false
}

func (s *session) reset(data fields) (*message, error) {
	const longestID = 255
	var id string
	if given := data.take("episode_id"); given != nil && (strictjson.Decode(given, &id) != nil || len([]rune(id)) > longestID) {
		return nil, envs.Invalidf("episode_id must be a string of at most %d characters", longestID)
	}
	request, err := instances.ReadReset(fields{"seed": data.take("seed")}.encode())
	if err != nil {
		return nil, err
	}
	if err := s.open(data); err != nil {
		return nil, err
	}
	native, err := s.Instances.Reset(s.instance, request, instances.JSON, nil)
	if err != nil {
		return nil, err
	}
	s.episodeID = new(cmp.Or(id, uuid.NewString()))
	return observe(native, s.names)
}

// open makes sure of a live instance. Options hold until a reset gives others.
func (s *session) open(options fields) error {
	for _, name := range []string{"env", "num_envs", "autoreset"} {
		if options[name] != nil {
			return envs.Invalidf(
				"a reset takes no %s: a WebSocket plays one episode at a time, of the environment in its URL", name)
		}
	}
	wanted := s.options
	if len(options) > 0 || wanted == nil {
		named := fields{}
		if s.id != "" {
			named["observe"] = json.RawMessage(`"text"`)
		}
		maps.Copy(named, options)
		named["env"], _ = json.Marshal(s.env) // a string always encodes
		wanted = named.encode()
	}
	if bytes.Equal(wanted, s.options) && s.isLive() {
		return nil
	}
	return s.create(wanted)
}

func (s *session) isLive() bool {
	_, err := s.Instances.Get(s.instance.ID())
	return err == nil
}

func (s *session) create(options []byte) error {
	request, err := s.ReadOptions(options)
	if err != nil {
		return err
	}
	var instance *instances.Instance
	err = admission.RunApart(s.Stopping, func(ctx context.Context) error {
		instance, err = s.Instances.Create(ctx, request)
		return err
	})
	if err != nil {
		return err
	}
	s.end()
	s.options, s.instance, s.names = options, instance, instance.Model().Shown()
	if request.Observe == instances.ObserveState {
		s.names = instance.Model().States
	}
	return nil
}

func (s *session) step(data fields) (*message, error) {
	if s.instance == nil {
		return nil, envs.Errorf(envs.NeedsReset, "the episode has not started: reset it first")
	}
	data.take("metadata") // OpenEnv's typed actions all have it
	body := data.encode()
	var request instances.StepRequest
	var withoutSeq struct {
		Action json.RawMessage `json:"action"`
	}
	if err := cmp.Or(strictjson.Decode(body, &withoutSeq), request.ReadJSON(body, s.instance)); err != nil {
		return nil, err
	}
	native, err := s.Instances.Step(s.instance, &request, instances.JSON, nil)
	if err != nil {
		return nil, err
	}
	return observe(native, s.names)
}

func (s *session) state() episodeState {
	state := episodeState{EpisodeID: s.episodeID}
	if s.instance != nil {
		if view, err := s.Instances.Describe(s.instance); err == nil {
			state.StepCount = *view.Steps
		}
	}
	return state
}

func (s *session) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	s.end()
}

func (s *session) end() {
	if s.instance != nil {
		_ = s.Instances.Delete(s.instance) // it may have expired
		s.instance = nil
	}
}
