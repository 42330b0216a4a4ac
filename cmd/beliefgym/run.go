package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/beliefgym/beliefgym/agents/experiment/requests"
)

func runCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run EXPERIMENT",
		Short: "Run an experiment from a YAML or JSON file, here or on a server",
		Long: "Run an experiment from a YAML or JSON file, or repeat one from the JSON of its result.\n" +
			"Flags such as --episodes replace what the file says.",
		Example: "  beliefgym run docs/examples/tiger-accuracy.yaml --plot regret.pdf --out table.tex\n" +
			"  beliefgym run docs/examples/shortcuts.yaml --server http://127.0.0.1:8080",
		Args: arguments(1, 1),
	}
	flags := addExperimentFlags(cmd, addLimitFlags(cmd))
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		path := args[0]
		data, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		file, err := requests.ReadFile(data)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		request := file.Request
		if !file.IsResult() {
			request = relativeTo(filepath.Dir(path), request)
		}
		locate := func(err error) error { return fmt.Errorf("%s: %w", path, file.Locate(err)) }
		return flags.execute(cmd, request, source{path, locate})
	}
	return cmd
}
