package api

import (
	"cmp"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/labstack/echo/v4"

	"github.com/beliefgym/beliefgym/api/instances"
	"github.com/beliefgym/beliefgym/api/openenv"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/strictjson"
)

func (s *Server) addOpenEnvRoutes() {
	s.openEnv = &openenv.Adapter{
		Instances: s.instances, Load: s.models.Model, ReadOptions: s.readCreateRequest, Stopping: s.stopping,
		TimeToSend: s.timeToSend, MCP: s.newMCP(), WithMessage: s.withMessage,
	}
	s.openEnv.AddRoutes(s.echo)
	s.describeOpenEnv()
}

// describeOpenEnv lists the routes in the OpenAPI document. The protocol defines their contents.
func (s *Server) describeOpenEnv() {
	describe := func(method, name, summary string, responses map[string]*huma.Response) {
		s.huma.OpenAPI().AddOperation(&huma.Operation{
			OperationID: "openenv-" + name, Method: method, Path: "/openenv/{env}/" + name, Tags: []string{"OpenEnv"}, Summary: summary, Responses: responses,
			Description: "Give OpenEnv's client the base URL `/openenv/ENV`, and any token as that URL's password.",
			Parameters:  []*huma.Param{{Name: "env", In: "path", Required: true, Schema: &huma.Schema{Type: huma.TypeString, Examples: []any{"tiger"}}}},
		})
	}
	json := func(what string) map[string]*huma.Response { return downloads(what, echo.MIMEApplicationJSON) }
	describe(http.MethodGet, "ws", "Reset and step over a WebSocket", map[string]*huma.Response{"101": {Description: "A WebSocket that plays one instance"}})
	describe(http.MethodGet, "health", "Check that an environment can be played", json("Its status"))
	describe(http.MethodGet, "metadata", "Describe an environment", json("Its name and description"))
	describe(http.MethodGet, "schema", "Get the schemas of actions, observations and state", json("JSON schemas"))
	describe(http.MethodGet, "openapi.json", "Get the document that OpenEnv's validator reads", json("An OpenAPI document"))
	describe(http.MethodPost, "mcp", "Call the tools of an OpenEnv session", json("A JSON-RPC message"))
}

// readCreateRequest applies the checks of POST /v1/instances to JSON that came another way.
func (s *Server) readCreateRequest(body []byte) (request instances.CreateRequest, err error) {
	schema := jsonBodyOf(s.huma.OpenAPI().Paths["/v1/instances"].Post)
	if err := cmp.Or(s.checkBody(body, schema), strictjson.Decode(body, &request)); err != nil {
		return request, envs.Invalidf("%v", err)
	}
	return request, nil
}
