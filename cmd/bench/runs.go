package main

import (
	"context"
	"fmt"
	"strconv"

	"github.com/labstack/echo/v4"
)

// benchRuns times batches with and without recording, in alternating rounds.
func benchRuns(ctx context.Context, b *bench) error {
	s, err := b.serve(ctx)
	if err != nil {
		return err
	}
	defer s.kill()
	header("Recording a run, packed batches", "Width", "Million steps/s", "Recorded", "Cost")
	for _, c := range []batchCase{
		{env: "frozen-lake", width: 64, actions: 4},
		{env: "frozen-lake", width: 4096, actions: 4},
		{env: "taxi", width: 4096, actions: 6},
		{env: "tiger", width: 4096, actions: 3},
	} {
		rates, err := c.ratesRecordedOrNot(ctx, s)
		if err != nil {
			return err
		}
		millions := float64(c.width) / 1e6
		row(c.env, strconv.Itoa(c.width), figure(rates[0]*millions), figure(rates[1]*millions), fmt.Sprintf("%.0f%%", 100*(1-rates[1]/rates[0])))
	}
	return nil
}

func (c batchCase) ratesRecordedOrNot(ctx context.Context, s *server) ([]float64, error) {
	var teams [][]*stepper
	for _, run := range []string{"", c.env} {
		path, err := s.instance(ctx, fmt.Sprintf(`{"env": %q, "num_envs": %d, "run": %q}`, c.env, c.width, run))
		if err != nil {
			return nil, err
		}
		st, err := s.stepper(path, echo.MIMEOctetStream, c.bodies()...)
		if err != nil {
			return nil, err
		}
		defer st.close()
		teams = append(teams, []*stepper{st})
	}
	return medianRates(teams...)
}
