package api

import (
	"net/http"
	"net/url"
	"strconv"

	"github.com/danielgtaylor/huma/v2"
	"github.com/labstack/echo/v4"

	"github.com/beliefgym/beliefgym/api/instances"
	"github.com/beliefgym/beliefgym/api/mcp"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/problem"
)

func (s *Server) newMCP() *mcp.Adapter {
	return &mcp.Adapter{Instances: s.instances, List: s.models.List, Log: s.log, Describe: s.describeError}
}

func (s *Server) addMCPRoute() {
	op := &huma.Operation{
		OperationID: "mcp", Method: http.MethodPost, Path: "/mcp", Tags: []string{instancesTag}, Parameters: mcpParameters(),
		Summary:     "Play through the Model Context Protocol",
		Description: "The body is one JSON-RPC message. The query fixes what the agent plays, and the agent cannot change it.",
		Responses:   downloads("A JSON-RPC message", echo.MIMEApplicationJSON),
	}
	adapter := s.newMCP()
	s.addPlain(op, s.withMessage(func(c echo.Context, _ []byte) error {
		setting, err := readSetting(op.Parameters, c.QueryParams())
		if err == nil {
			adapter.Serve(c.Response(), c.Request(), setting)
		}
		return err
	}))
}

func mcpParameters() []*huma.Param {
	parameter := func(name, kind, description string) *huma.Param {
		return &huma.Param{Name: name, In: "query", Description: description, Schema: &huma.Schema{Type: kind}, Explode: new(name == "param")}
	}
	parameters := []*huma.Param{
		parameter("env", huma.TypeString, "The only environment that the agent may play"),
		parameter("run", huma.TypeString, "Records each episode in the run of this name; without env, in RUN.ENV"),
		parameter("group", huma.TypeString, "The group of the run, which it needs"),
		parameter("experiment_seed", huma.TypeInteger, "Plays, in order and one at a time, the episodes of an experiment with this seed. It needs run"),
		parameter("params", huma.TypeString, "A built-in's parameters, as a JSON object"),
		parameter("param", huma.TypeString, "One parameter, as name=value"),
	}
	for _, option := range problem.Options() {
		parameters = append(parameters, queryParameter(option))
	}
	return parameters
}

func readSetting(parameters []*huma.Param, query url.Values) (setting mcp.Setting, err error) {
	if query.Has("seed") {
		return setting, envs.Invalidf("a seed would make every episode the same: give experiment_seed, with a run")
	}
	if err := checkParameters(parameters, query); err != nil {
		return setting, err
	}
	setting.Run, setting.Group = query.Get("run"), query.Get("group")
	if setting.Run == "" && (setting.Group != "" || query.Has("experiment_seed")) {
		return setting, envs.Invalidf("a group or an experiment_seed needs a run")
	}
	if digits := query.Get("experiment_seed"); digits != "" {
		seed, err := strconv.ParseUint(digits, 10, 64)
		if err != nil {
			return setting, envs.Invalidf("experiment_seed must be a whole number, found %.40q", digits)
		}
		setting.ExperimentSeed = &seed
	}
	setting.Problem, err = readProblem(query.Get("env"), query)
	return setting, err
}

// withMessage reads one message of the Model Context Protocol, and leaves it to be read again.
func (s *Server) withMessage(handle func(c echo.Context, message []byte) error) echo.HandlerFunc {
	const longest = 256 << 10 // a call of a tool has a few words, so none needs to wait for memory
	return func(c echo.Context) error {
		message, release, err := s.bodies.read(c, s.bodies.other, nil)
		defer release()
		if err != nil {
			return err
		}
		switch message = instances.CleanBody(message); {
		case len(message) > longest:
			return envs.Errorf(bodyTooLarge, "a message of the Model Context Protocol may have at most %d KiB", longest>>10)
		case message[0] != '{': // a batch would do the work of many requests at once
			return envs.Errorf(instances.Malformed, "the body must be one JSON-RPC message")
		}
		defer s.handOver(c.Request(), message, checkingPerByte)()
		c.Request().Header.Set(echo.HeaderAccept, "*/*") // the reply is JSON, but the SDK wants streams accepted too
		return handle(c, message)
	}
}
