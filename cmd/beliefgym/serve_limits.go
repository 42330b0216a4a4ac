package main

import (
	"github.com/spf13/cobra"

	"github.com/beliefgym/beliefgym/api"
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
