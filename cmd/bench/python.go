package main

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

var (
	//go:embed python_steps.py
	pythonSteps string
	//go:embed openenv_peer.py
	openEnvPeer string
)

// player is one that python_steps.py can time: "with" names the library, and the rest are its options.
type player map[string]any

// pythonBench times this clone's client against one server.
type pythonBench struct {
	*bench
	python, source, url string
}

func benchPython(ctx context.Context, b *bench) error {
	python, err := pythonWith(ctx, "gymnasium")
	if err != nil {
		return err
	}
	module, err := measure(exec.CommandContext(ctx, "go", "list", "-m", "-f", "{{.Dir}}"))
	if err != nil {
		return err
	}
	s, err := b.serve(ctx)
	if err != nil {
		return err
	}
	defer s.kill()
	p := pythonBench{b, python, filepath.Join(strings.TrimSpace(string(module.stdout)), "api", "python", "src"), s.url}
	return errors.Join(p.besidePeers(ctx), p.variants(ctx))
}

func (p pythonBench) besidePeers(ctx context.Context) error {
	header("FrozenLake", "Peer", "Its steps/s", "beliefgym, steps/s", "Speed-up")
	for _, c := range []struct {
		width        int
		peer, module string
	}{{0, "OpenEnv", "openenv"}, {64, "SyncVectorEnv", "gymnasium"}, {2048, "SyncVectorEnv", "gymnasium"}, {2048, "EnvPool", "envpool"}} {
		if !p.wants(environments(c.width) + ", " + c.peer) {
			continue
		}
		if _, err := pythonWith(ctx, c.module); err != nil {
			row(environments(c.width), c.peer, "absent", "", "")
			continue
		}
		rates, err := p.ratesBeside(ctx, c.width, c.peer)
		if err != nil {
			return err
		}
		row(environments(c.width), c.peer, figure(rates[0]), figure(rates[1]), times(rates[1]/rates[0]))
	}
	return nil
}

func (p pythonBench) ratesBeside(ctx context.Context, width int, peer string) ([]float64, error) {
	theirs := player{"with": peer}
	if peer == "OpenEnv" {
		s, err := listening(exec.CommandContext(ctx, p.python, "-c", openEnvPeer))
		if err != nil {
			return nil, err
		}
		defer s.kill()
		theirs["url"] = s.url
	}
	return p.rates(ctx, width, theirs, p.ours(player{"env": "frozen-lake"}))
}

// variants times what no peer has, each with and without recording.
func (p pythonBench) variants(ctx context.Context) error {
	header("Through the client", "Batch", "Steps/s", "Recorded in a run", "Cost")
	for i, c := range []struct {
		name    string
		width   int
		options player
	}{
		{"frozen-lake", 0, player{"env": "frozen-lake"}},
		{"frozen-lake", 64, player{"env": "frozen-lake"}},
		{"frozen-lake", 2048, player{"env": "frozen-lake"}},
		{"frozen-lake, same_step", 2048, player{"env": "frozen-lake", "autoreset": "same_step"}},
		{"taxi, with masks", 2048, player{"env": "taxi"}},
		{"tiger", 2048, player{"env": "tiger"}},
		{"tiger, beliefs", 0, player{"env": "tiger", "observe": "belief"}},
		{"tiger, beliefs", 2048, player{"env": "tiger", "observe": "belief"}},
		{"t-maze, beliefs", 2048, player{"env": "t-maze", "observe": "belief"}},
	} {
		if !p.wants(c.name + ", " + environments(c.width)) {
			continue
		}
		plain, recorded := p.ours(c.options), p.ours(c.options)
		recorded["run"] = strconv.Itoa(i)
		rates, err := p.rates(ctx, c.width, plain, recorded)
		if err != nil {
			return err
		}
		row(c.name, environments(c.width), figure(rates[0]), figure(rates[1]), fmt.Sprintf("%.0f%%", 100*(1-rates[1]/rates[0])))
	}
	return nil
}

func (p pythonBench) ours(options player) player {
	ours := player{"with": "beliefgym", "url": p.url}
	maps.Copy(ours, options)
	return ours
}

// rates gives each player's steps a second. A width of 0 is a single environment.
func (p pythonBench) rates(ctx context.Context, width int, players ...player) (rates []float64, err error) {
	command := exec.CommandContext(ctx, p.python, "-c", pythonSteps, strconv.Itoa(width))
	for _, each := range players {
		text, _ := json.Marshal(each) // strings always encode
		command.Args = append(command.Args, string(text))
	}
	command.Env = append(os.Environ(), "PYTHONPATH="+p.source)
	played, err := measure(command)
	if err != nil {
		return nil, err
	}
	return rates, played.decode(&rates)
}

func environments(width int) string {
	if width == 0 {
		return "one environment"
	}
	return strconv.Itoa(width) + " environments"
}
