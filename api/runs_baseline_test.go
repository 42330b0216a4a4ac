package api_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/beliefgym/beliefgym/api/apitest"
	"github.com/beliefgym/beliefgym/envs/envtest"
)

func TestOnlyTheRunOfAnUnchangedPOMDPIsTightened(t *testing.T) {
	const second = `{"timeout": 1}`
	server := apitest.Start(t)
	server.OK("PUT /v1/envs/coin", coin)
	server.Create(`{"env": "coin", "run": "guesser"}`)
	server.Create(`{"env": "frozen-lake", "run": "seeing"}`)
	envtest.Near(t, "the optimum", server.OK("POST /v1/runs/guesser/baseline", second).Get("baseline.optimal.upper").Num, 1, 1e-6)

	server.Call("POST /v1/runs/guesser/baseline", `{"timeout": "11m"}`).Fails(http.StatusUnprocessableEntity, "limit_exceeded")
	server.Call("POST /v1/runs/seeing/baseline", second).Fails(http.StatusUnprocessableEntity, "invalid_request", "MDP")
	server.Call("POST /v1/runs/nobody/baseline", second).Fails(http.StatusNotFound, "not_found")
	server.OK("PUT /v1/envs/coin", strings.Replace(coin, "[[1, 0]", "[[2, 0]", 1))
	server.Call("POST /v1/runs/guesser/baseline", second).Fails(http.StatusConflict, "run_conflict", "changed")
}
