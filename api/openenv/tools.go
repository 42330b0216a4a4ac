package openenv

import (
	"encoding/json"
	"net/http"

	"github.com/google/uuid"
	"github.com/labstack/echo/v4"

	"github.com/beliefgym/beliefgym/api/instances"
	"github.com/beliefgym/beliefgym/api/mcp"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/strictjson"
)

// OpenEnv's MCP client asks for a session's id, and names it in its WebSocket's URL and in each
// call of a tool. Nothing is kept for an id but that WebSocket, whose instance the tools play.

// answerRPC adds OpenEnv's sessions to the Model Context Protocol.
func (a *Adapter) answerRPC(c echo.Context, message []byte) error {
	var call struct {
		ID     json.RawMessage
		Method string
		Params struct {
			SessionID string `json:"session_id"`
		}
	}
	reply := func(field string, value object) error {
		return c.JSON(http.StatusOK, object{"jsonrpc": "2.0", "id": call.ID, field: value})
	}
	refuse := func(reason string) error {
		const invalidRequest = -32600
		return reply("error", object{"code": invalidRequest, "message": reason})
	}
	switch err := strictjson.Decode(message, &call, strictjson.Tolerant); {
	case err != nil || call.Method == "": // "openenv validate" expects an answer
		return refuse("the body is not a JSON-RPC request")
	case call.Method == "openenv/session/create":
		return reply("result", object{"session_id": uuid.NewString()})
	case call.Method == "openenv/session/close":
		return reply("result", object{"session_id": call.Params.SessionID, "closed": true})
	case call.Params.SessionID == "":
		a.MCP.Serve(c.Response(), c.Request(), settingOf(c.Param("env")))
		return nil
	}
	if found, ok := a.named.Load(call.Params.SessionID); ok {
		s := found.(*session)
		s.mu.Lock()
		defer s.mu.Unlock()
		if !s.closed {
			a.MCP.Serve(c.Response(), c.Request(), s.setting())
			return nil
		}
	}
	return refuse("the session has no WebSocket: connect the client first")
}

func settingOf(env string) (setting mcp.Setting) {
	setting.Env = env
	return setting
}

func (s *session) setting() mcp.Setting {
	setting := settingOf(s.env)
	setting.Shared = func() (*instances.Instance, error) {
		err := s.open(nil)
		return s.instance, err
	}
	return setting
}

// stepWithTool answers a step whose action is OpenEnv's ListToolsAction or CallToolAction.
func (s *session) stepWithTool(data fields) (*message, error) {
	var action struct {
		Type      string
		ToolName  string `json:"tool_name"`
		Arguments json.RawMessage
	}
	if strictjson.Decode(data.encode(), &action, strictjson.Tolerant) != nil || action.Type != "list_tools" && action.Type != "call_tool" {
		return nil, envs.Invalidf("the type of an action is list_tools or call_tool")
	}
	if action.Type == "list_tools" {
		return &message{"observation", object{"observation": object{"tools": s.setting().Tools()}}}, nil
	}
	result := s.MCP.Call(s.Stopping, s.setting(), action.ToolName, action.Arguments)
	turn, _ := result.StructuredContent.(mcp.Turn)
	return &message{"observation", object{
		"observation": object{"tool_name": action.ToolName, "result": result}, "reward": turn.Reward, "done": turn.Done(),
	}}, nil
}
