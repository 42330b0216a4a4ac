package mcp

import (
	"context"
	"encoding/json"
	"net/http"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"go.uber.org/zap"

	"github.com/beliefgym/beliefgym/api/instances"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/problem"
	"github.com/beliefgym/beliefgym/planners/compute"
)

// Adapter answers the protocol's messages. The server in front of it checks tokens, hosts and origins.
type Adapter struct {
	Instances *instances.Registry
	List      func(context.Context) (problem.Listing, error)
	Log       *zap.Logger
	// Describe gives what a client may know of an error.
	Describe func(error) (code envs.Code, detail string)
}

// Setting is what the person who sets up an agent has fixed.
type Setting struct {
	// Options are those of every episode. Without an Env the agent chooses one, whose name is then added to the run's.
	instances.Options
	// Shared, if set, gives the one instance on which all episodes are played. They then need no handle.
	Shared func() (*instances.Instance, error)
}

// Serve answers a request, whose body is one message.
func (a *Adapter) Serve(w http.ResponseWriter, request *http.Request, setting Setting) {
	server := sdk.NewServer(&sdk.Implementation{Name: "beliefgym", Version: envs.Version()}, &sdk.ServerOptions{
		Instructions: "Play decision tasks, one step at a time. Call reset and read the rules, then call step until the episode has ended.",
		Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}}, // they never change, so no client waits for news
	})
	for _, tool := range setting.Tools() {
		server.AddTool(tool, func(_ context.Context, call *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			// The request's context has the server's budget, and ends when the client hangs up.
			return a.Call(request.Context(), setting, tool.Name, call.Params.Arguments), nil
		})
	}
	sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, &sdk.StreamableHTTPOptions{
		Stateless: true, JSONResponse: true,
		DisableLocalhostProtection: true, // the server has checked the host, against its own allowed ones
	}).ServeHTTP(w, request)
}

// Call runs a tool. A failure is part of the result, where the model can read it.
func (a *Adapter) Call(ctx context.Context, setting Setting, tool string, arguments json.RawMessage) *sdk.CallToolResult {
	result, err := a.call(ctx, setting, tool, arguments)
	if err != nil {
		_, detail := a.Describe(err)
		result = textResult(detail, nil)
		result.IsError = true
	}
	return result
}

func (a *Adapter) call(ctx context.Context, setting Setting, tool string, arguments []byte) (_ *sdk.CallToolResult, err error) {
	defer compute.Recover(&err) // the SDK calls from a goroutine of its own
	arguments = instances.CleanBody(arguments)
	switch tool {
	case listTool:
		return a.list(ctx, setting)
	case resetTool:
		return a.reset(ctx, setting, arguments)
	case stepTool:
		return a.step(setting, arguments)
	}
	return nil, envs.Invalidf("there is no tool %.60q: use %s, %s or %s", tool, listTool, resetTool, stepTool)
}

func textResult(text string, structured any) *sdk.CallToolResult {
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: text}}, StructuredContent: structured}
}
