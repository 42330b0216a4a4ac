package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/beliefgym/beliefgym/api/apitest"
	"github.com/beliefgym/beliefgym/envs/envtest"
)

func TestWrongModelsAndSweptAgentsGiveTheSameFiguresEverywhere(t *testing.T) {
	server := apitest.Start(t)
	t.Chdir(t.TempDir())
	const coin = "discount: 0.5\nvalues: reward\nstates: 2\nactions: a b\nobservations: x y\nT: * identity\nR: a : 0 : * : * 1\nR: b : 1 : * : * 3\nO: *\n"
	envtest.OK(t, os.Mkdir("study", 0o700))
	for name, text := range map[string]string{
		"study.yaml": "envs: [{env: coin.pomdp, horizon: 4, sweep: {window: [1, 2]}}]\nepisodes: 40\n" +
			"agents: [best, 'belief:assume=sure.pomdp', {name: best, assume: {env: sure.pomdp}}]",
		"swept.yaml": "envs: [{env: coin.pomdp, horizon: 4, sweep: {belief.assume: [coin.pomdp, sure.pomdp]}}]\nepisodes: 40\nagents: [belief]",
		"coin.pomdp": coin + "0.8 0.2\n0.2 0.8\n",
		"sure.pomdp": coin + "1 0\n0 1\n",
	} {
		envtest.OK(t, os.WriteFile(filepath.Join("study", name), []byte(text), 0o600))
	}
	local := runExperiment(t, "run", "study/study.yaml", "--save-policies", "local", "-o", "local.json").Results
	remote := runExperiment(t, "run", "study/study.yaml", "--save-policies", "remote", "--server", server.URL).Results
	saved := runExperiment(t, "run", "local.json", "--policies", "remote").Results
	sent := runExperiment(t, "run", "study/study.yaml", "--policies", "local", "--server", server.URL).Results
	for i, result := range local {
		for j, row := range result.Agents {
			if row.Estimate != remote[i].Agents[j].Estimate || row.Played != saved[i].Agents[j].Played || row.Played != sent[i].Agents[j].Played {
				t.Errorf("here %+v\non the server %+v\nfrom saved policies %+v", row, remote[i].Agents[j], saved[i].Agents[j])
			}
		}
		for _, used := range slices.Concat(saved[i].Policies, sent[i].Policies) {
			if used.Source != "file" {
				t.Errorf("%+v was solved again", used)
			}
		}
	}
	if sure := local[0].Agents[1]; sure.Agent != "belief:assume=sure.pomdp" || sure.Impossible == 0 || !strings.Contains(sure.Notes[0], "impossible") ||
		len(local[1].Policies) != 4 || local[1].Agents[0].Mean <= local[0].Agents[0].Mean {
		t.Errorf("got %+v", local)
	}
	here := runExperiment(t, "run", "study/swept.yaml").Results
	there := runExperiment(t, "run", "study/swept.yaml", "--server", server.URL).Results
	if here[1].Agents[0].Estimate != there[1].Agents[0].Estimate || there[0].Agents[0].Impossible != 0 || there[1].Agents[0].Impossible == 0 ||
		!strings.Contains(there[1].Case.Label, "sure.pomdp") {
		t.Errorf("a sweep over files gave %+v here, and %+v on the server", here, there)
	}
	for _, where := range [][]string{nil, {"--server", server.URL}} {
		for says, args := range map[string]string{
			`did you mean "accuracy"`:          "--agents qmdp:assume.acuracy=1",
			`lacks the assumed model's action`: "--agents qmdp:assume=study/coin.pomdp",
			"needs a limit on its memory":      "--agents best --sweep accuracy=0.6,0.7",
			"both set and swept":               "--agents pomcp:depth=2 --sweep depth=1,2",
			"must lie between 0 and 100":       "--agents pomcp,lookahead --sweep lookahead.depth=0,101",
			"an option of one of its agents":   "--agents random --sweep assume.accuracy=0.6,0.7",
		} {
			wantRefusal(t, says, slices.Concat([]string{"compare", "tiger"}, strings.Fields(args), where)...)
		}
	}
}
