package main

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"maps"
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

// client is a client that python_steps.py can time: "with" names the library, and the rest are its options.
type client map[string]any

// pythonBench times this clone's client against one server.
type pythonBench struct {
	*bench
	url string
}

func benchPython(b *bench) {
	b.pythonWith("gymnasium")
	s := b.serve()
	defer s.kill()
	p := pythonBench{b, s.url}
	header("FrozenLake", "Peer", "Its steps/s", "beliefgym, steps/s", "Speed-up")
	for _, c := range []struct {
		width        int
		peer, module string
	}{{0, "OpenEnv", "openenv"}, {64, "SyncVectorEnv", "gymnasium"}, {2048, "SyncVectorEnv", "gymnasium"}, {2048, "EnvPool", "envpool"}} {
		p.beside(c.width, "frozen-lake", c.module, client{"with": c.peer})
	}
	p.variants()
}

// beside prints a row for one of our environments and a peer, which needs a module.
func (p pythonBench) beside(width int, env, module string, theirs client) {
	name := fmt.Sprint(theirs["with"])
	if !p.wants(environments(width) + ", " + name) {
		return
	}
	if !p.pythonHas(module) {
		row(environments(width), name, "absent", "", "")
		return
	}
	if name == "OpenEnv" {
		s := listening(p.script(openEnvPeer))
		defer s.kill()
		theirs["url"] = s.url
	}
	rates := p.rates(width, theirs, p.ours(client{"env": env}))
	row(environments(width), name, figure(rates[0]), figure(rates[1]), times(rates[1]/rates[0]))
}

// variants times what no peer has, each with and without recording.
func (p pythonBench) variants() {
	header("Through the client", "Batch", "Steps/s", "Recorded in a run", "Cost")
	for i, c := range []struct {
		name    string
		width   int
		options client
	}{
		{"frozen-lake", 0, client{"env": "frozen-lake"}},
		{"frozen-lake", 64, client{"env": "frozen-lake"}},
		{"frozen-lake", 2048, client{"env": "frozen-lake"}},
		{"frozen-lake, same_step", 2048, client{"env": "frozen-lake", "autoreset": "same_step"}},
		{"taxi, with masks", 2048, client{"env": "taxi"}},
		{"tiger", 2048, client{"env": "tiger"}},
		{"tiger, beliefs", 0, client{"env": "tiger", "observe": "belief"}},
		{"tiger, beliefs", 2048, client{"env": "tiger", "observe": "belief"}},
		{"t-maze, beliefs", 2048, client{"env": "t-maze", "observe": "belief"}},
	} {
		if !p.wants(c.name + ", " + environments(c.width)) {
			continue
		}
		plain, recorded := p.ours(c.options), p.ours(c.options)
		recorded["run"] = strconv.Itoa(i)
		rates := p.rates(c.width, plain, recorded)
		row(c.name, environments(c.width), figure(rates[0]), figure(rates[1]), cost(rates[0], rates[1]))
	}
}

func (p pythonBench) ours(options client) client {
	ours := client{"with": "beliefgym", "url": p.url}
	maps.Copy(ours, options)
	return ours
}

// rates gives each client's steps a second. A width of 0 is a single environment.
func (p pythonBench) rates(width int, clients ...client) []float64 {
	command := p.script(pythonSteps, strconv.Itoa(width))
	for _, each := range clients {
		command.Args = append(command.Args, string(must(json.Marshal(each))))
	}
	return printed[[]float64](measure(command))
}

// script prepares Python code that imports this clone's client.
func (b *bench) script(code string, args ...string) *exec.Cmd {
	command := b.command(peer("python3"), append([]string{"-c", code}, args...)...)
	command.Env = append(command.Env, b.pythonPath(), "PYGAME_HIDE_SUPPORT_PROMPT=1")
	return command
}

func (b *bench) pythonPath() string {
	module := strings.TrimSpace(string(b.run("go", "list", "-m", "-f", "{{.Dir}}").stdout))
	return "PYTHONPATH=" + filepath.Join(module, "api", "python", "src")
}

func environments(width int) string {
	if width == 0 {
		return "one environment"
	}
	return strconv.Itoa(width) + " environments"
}
