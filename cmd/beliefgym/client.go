package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/beliefgym/beliefgym/api"
	"github.com/beliefgym/beliefgym/api/errtext"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/strictjson"
)

const (
	// An experiment survives a server's restart, so waiting for one does too, up to this long.
	longestOutage = 3 * time.Minute
	longestPoll   = 50 * time.Millisecond
)

// client calls the API of a server.
type client struct {
	address *url.URL
	token   string
}

func newClient(address string) (client, error) {
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return client{}, errors.New("the server's address must be a URL such as " + defaultServer)
	}
	return client{parsed, strings.TrimSpace(os.Getenv("BELIEFGYM_TOKEN"))}, nil
}

// await polls an experiment until it has ended.
func (c client) await(cmd *cobra.Command, e remoteExperiment) (remoteExperiment, error) {
	ctx, bar, lastAnswer := cmd.Context(), newExperimentBar(cmd), time.Now()
	defer bar.close()
	for pause := 5 * time.Millisecond; e.Status == "queued" || e.Status == "running"; pause = min(2*pause, longestPoll) {
		p := e.Progress
		bar.describe(cmp.Or(p.Activity, string(e.Status)))
		bar.fill(float64(p.CasesSolved) / float64(max(p.Cases, 1)) * float64(p.EpisodesDone) / float64(max(p.Episodes, 1)))
		select {
		case <-ctx.Done():
			return e, fmt.Errorf("stopped waiting; the experiment goes on at %s", c.address.JoinPath("v1/experiments", e.ID).Redacted())
		case <-time.After(pause):
		}
		switch err := c.call(ctx, http.MethodGet, "experiments/"+e.ID, nil, decodeInto(&e)); {
		case err == nil:
			lastAnswer = time.Now()
		case envs.CodeOf(err) != "" || time.Since(lastAnswer) > longestOutage:
			return e, fmt.Errorf("experiment %s: %w", e.ID, err)
		}
	}
	if e.Status != "done" {
		return e, fmt.Errorf("experiment %s: %w", e.ID, errtext.Parse("", cmp.Or(e.Error.Message, string(e.Status))))
	}
	return e, nil
}

func decodeInto(value any) func(io.Reader) error {
	return func(body io.Reader) error {
		data, err := io.ReadAll(body)
		if err != nil {
			return err
		}
		if err := strictjson.Trusted(data, value); err != nil {
			return fmt.Errorf("the answer is not a beliefgym server's: %w", err)
		}
		return nil
	}
}

// call sends a request to a route under /v1. An error has a code if asking again would not help.
func (c client) call(ctx context.Context, method, route string, body []byte, read func(io.Reader) error) error {
	request, err := http.NewRequestWithContext(ctx, method, c.address.JoinPath("v1", route).String(), bytes.NewReader(body))
	if err != nil {
		return err
	}
	if method == http.MethodPost {
		request.Header.Set("Content-Type", "application/json")
	}
	if c.token != "" {
		request.Header.Set("Authorization", "Bearer "+c.token)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return fmt.Errorf("no server answers at %s (start one with beliefgym serve): %w", c.address.Redacted(), errors.Unwrap(err))
	}
	defer func() { _ = response.Body.Close() }() // it has been read, or is not wanted
	if response.StatusCode < http.StatusMultipleChoices {
		return read(response.Body)
	}
	return refusal(response)
}

func refusal(response *http.Response) error {
	var problem api.Failure
	_ = decodeInto(&problem)(response.Body) // a proxy's page leaves the status to speak
	message := cmp.Or(problem.Detail, "the server answered "+response.Status)
	switch {
	case response.StatusCode >= http.StatusInternalServerError:
		return errors.New(message)
	case response.StatusCode == http.StatusUnauthorized:
		message = "the server needs its token in BELIEFGYM_TOKEN"
	}
	return errtext.Parse(cmp.Or(problem.Code, envs.InvalidRequest), message)
}
