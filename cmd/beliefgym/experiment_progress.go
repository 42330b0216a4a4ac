package main

import (
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"github.com/beliefgym/beliefgym/envs"
)

// experimentBar shows an experiment's progress on a terminal, and otherwise does nothing.
type experimentBar struct {
	bar   *progressbar.ProgressBar
	doing string
}

const barSteps = 1000

func newExperimentBar(cmd *cobra.Command) *experimentBar {
	if !showsProgress(cmd) {
		return &experimentBar{}
	}
	return &experimentBar{bar: progressbar.NewOptions(barSteps,
		progressbar.OptionSetWriter(cmd.ErrOrStderr()), progressbar.OptionSetWidth(20), progressbar.OptionSetPredictTime(false),
		progressbar.OptionThrottle(50*time.Millisecond), progressbar.OptionClearOnFinish(), progressbar.OptionShowDescriptionAtLineEnd(),
	)}
}

func (b *experimentBar) show(doing string, share float64) {
	const room = 42 // what the bar leaves of 80 columns
	if b.bar == nil {
		return
	}
	if doing != b.doing {
		shown := []rune(envs.Printable(doing))
		b.doing = doing
		b.bar.Describe(string(shown[max(len(shown)-room, 0):]))
	}
	_ = b.bar.Set(min(int(share*barSteps), barSteps-1)) // a terminal that fails costs only the bar
}

func (b *experimentBar) close() {
	if b.bar != nil {
		_ = b.bar.Finish()
	}
}
