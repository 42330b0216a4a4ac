package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"reflect"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/modelfile"
	"github.com/beliefgym/beliefgym/envs/problem"
	"github.com/beliefgym/beliefgym/planners"
	"github.com/beliefgym/beliefgym/planners/policy"
	"github.com/beliefgym/beliefgym/planners/policyfile"
)

// resetLine begins a new episode, unless an observation has this name.
const resetLine = "reset"

func actCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "act POLICY",
		Short: "Follow a policy: read an observation a line, and write an action a line",
		Long: "Read an observation a line, by name or by index, and write the policy's action for each.\n" +
			"If reset shows nothing, the first action is written at once. The line " + resetLine + " begins a new episode.\n" +
			"A JSON file from solve or convert-policy is enough. Any other policy needs --env.",
		Example: "  beliefgym solve tiger --policy tiger.json\n  printf 'hear-left\\nhear-left\\n' | beliefgym act tiger.json",
		Args:    arguments(1, 1),
	}
	flags := addProblemFlags(cmd)
	env := cmd.Flags().String("env", "", "the environment `ENV` whose names and horizon apply; by default the one that the policy was saved for")
	indices := cmd.Flags().Bool("indices", false, "write each action's index, not its name")
	var drawSeed uint64
	cmd.Flags().Var((*seed)(&drawSeed), "seed", "the seed of a policy that draws at random")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		p, m, err := readPolicyToAct(cmd, args[0], *env, flags)
		if err != nil {
			return err
		}
		d := &dialogue{cmd: cmd, shown: m.Shown(), start: policy.Unmatched, actionText: m.Actions.Name}
		if *indices {
			d.actionText = strconv.Itoa
		}
		if d.player, err = policy.NewPlayer(m, p.In(m), drawSeed); err != nil {
			return err
		}
		var states []bool
		if *env != "" { // a policy file by itself need not say what can happen
			states, d.reachable = policy.Reachable(m)
		}
		if d.player.SeesState {
			d.shown, d.reachable = m.States, states
		} else if !m.HasFirstObservation() {
			d.start = policy.Padding(m)
		}
		signal.Reset() // a read cannot be cancelled, and there is nothing to finish
		return d.run(cmd.Context())
	}
	return cmd
}

func readPolicyToAct(cmd *cobra.Command, path, env string, flags *problemFlags) (p policy.Policy, m *envs.Model, err error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, nil, err
	}
	if env != "" {
		if m, err = flags.loader(cmd)(cmd.Context(), flags.problem(env)); err == nil {
			p, err = policyfile.Read(data, m)
		}
		if err == nil {
			p, err = planners.ReadyToPlay(cmd.Context(), m, p)
		}
		return p, m, err
	}
	if !reflect.DeepEqual(flags.options, problem.Problem{Horizon: flags.options.Horizon}) {
		return nil, nil, errors.New("of a problem's options, only --horizon can be given without --env")
	}
	if p, m, err = policyfile.ReadAlone(data, *flags.limits); err == nil && flags.options.Horizon != 0 {
		m, err = m.With(envs.Changes{Horizon: new(max(int(flags.options.Horizon), 0))})
	}
	return p, m, err
}

// dialogue answers lines of observations with lines of actions.
type dialogue struct {
	cmd        *cobra.Command
	player     *policy.Player
	shown      envs.Space
	reachable  []bool // by observation; nil if it is not known
	start      int    // the start symbol, if reset shows nothing else
	actionText func(action int) string
	playing    bool // an episode has begun
	lines      int
}

func (d *dialogue) run(ctx context.Context) error {
	if err := d.reset(ctx); err != nil {
		return err
	}
	lines := modelfile.TextLines(d.cmd.InOrStdin())
	for d.lines = 1; lines.Scan(); d.lines++ {
		if err := d.answer(ctx, lines.Text()); err != nil {
			return fmt.Errorf("line %d, %.40q: %w", d.lines, lines.Text(), err)
		}
	}
	if err := lines.Err(); err != nil {
		return fmt.Errorf("reading the observations: %w", err)
	}
	return nil
}

func (d *dialogue) reset(ctx context.Context) error {
	if d.playing = false; d.start == policy.Unmatched {
		return nil
	}
	return d.write(d.player.Begin(ctx, d.start))
}

func (d *dialogue) answer(ctx context.Context, line string) error {
	if !d.shown.IsName(line) {
		line = strings.TrimSpace(line)
	}
	observation, err := d.shown.Resolve("observation", envs.Ref{Name: line})
	switch {
	case line == "":
		return nil
	case err != nil && line == resetLine, err == nil && observation == d.start:
		return d.reset(ctx)
	case err != nil:
		return err
	case d.reachable != nil && !d.reachable[observation]:
		d.cmd.PrintErrf("warning: line %d: no episode of this environment acts on this observation\n", d.lines)
	}
	if d.playing {
		return d.write(d.player.Step(ctx, observation))
	}
	return d.write(d.player.Begin(ctx, observation))
}

// write passes on the player's error, or else writes its action, unbuffered.
func (d *dialogue) write(action int, err error) error {
	if err != nil {
		return err
	}
	if d.playing = true; d.player.Impossible {
		d.cmd.PrintErrf("warning: line %d: the policy's model holds this observation impossible here\n", d.lines)
	}
	_, err = fmt.Fprintln(d.cmd.OutOrStdout(), envs.Printable(d.actionText(action)))
	return err
}
