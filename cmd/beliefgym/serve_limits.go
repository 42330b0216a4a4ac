package main

import (
	"errors"
	"math"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/beliefgym/beliefgym/api"
	"github.com/beliefgym/beliefgym/planners"
)

// addServerLimitFlags gives each of a server's limits the flag that its refusal names.
func addServerLimitFlags(cmd *cobra.Command, c *api.Config) {
	flags := cmd.Flags()
	flags.Var((*byteSize)(&c.MaxUpload), "max-upload", "refuse a larger model file")
	flags.Var((*byteSize)(&c.MaxBody), "max-body", "refuse any other request that is larger")
	flags.Var((*positive)(&c.Instances.Count), "max-instances", "refuse more live instances")
	flags.Var((*positive)(&c.Instances.Width), "max-batch", "refuse more environments in one instance")
	flags.Var((*byteSize)(&c.Instances.Reply), "max-reply", "refuse an instance whose packed replies are larger")
	flags.Var((*byteSize)(&c.Instances.Memory), "max-instance-memory", "refuse more instances once they and their models hold this much")
	flags.DurationVar(&c.Instances.IdleTimeout, "idle-timeout", c.Instances.IdleTimeout, "expire an instance after this long without a call; 0 never does")
	flags.Var((*positive)(&c.MaxRuns), "max-runs", "refuse to record more runs")
	addPlanningLimitFlags(cmd, c)
	flags.Var((*positive)(&c.Solves.Queue), "max-queued-solves", "refuse a solve when this many are waiting")
	flags.Var((*positive)(&c.Cores), "cores", "let one solve or simulation fill this many cores")
	flags.Var(positiveDuration(&c.ClientTimeout), "client-timeout", "drop a client that takes longer for its headers, or for a MiB")
	flags.Var(positiveDuration(&c.ShutdownTimeout), "shutdown-timeout", "on SIGTERM, cut solves short after this long")
}

// addPlanningLimitFlags gives a command the limits that servers and workers share.
func addPlanningLimitFlags(cmd *cobra.Command, c *api.Config) {
	flags := cmd.Flags()
	flags.Var(&c.Solves.MaxTimeout, "max-timeout", "refuse a solve that asks for more time")
	flags.Var((*byteSize)(&c.Solves.Memory), "max-memory", "stop a solve, with its bounds, once it holds this much")
	flags.Var((*positive)(&c.Solves.Solves), "max-solves", "run this many solves at once")
	flags.Var((*byteSize)(&c.Solves.Bytes), "solution-cache", "keep this much of recent solutions")
	flags.Var((*byteSize)(&c.ModelCache), "model-cache", "keep this much of recent models")
}

func positiveDuration(d *time.Duration) *planners.Duration { return (*planners.Duration)(d) }

// byteSize is a flag such as 512MiB or 2GB.
type byteSize int64

func (*byteSize) Type() string     { return "size" }
func (b *byteSize) String() string { return humanize.IBytes(uint64(*b)) }

func (b *byteSize) Set(text string) error {
	bytes, err := humanize.ParseBytes(text)
	if err != nil || bytes == 0 || bytes > math.MaxInt64/4 {
		return errors.New("give a size such as 512MiB or 2GB")
	}
	*b = byteSize(bytes)
	return nil
}

// positive is a flag that counts from 1.
type positive int

func (*positive) Type() string     { return "number" }
func (p *positive) String() string { return strconv.Itoa(int(*p)) }

func (p *positive) Set(text string) error {
	count, err := strconv.ParseInt(text, 10, 32)
	if err != nil || count < 1 {
		return errors.New("give a whole number from 1 up")
	}
	*p = positive(count)
	return nil
}
