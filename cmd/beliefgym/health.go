package main

import (
	"cmp"
	"fmt"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
)

func healthCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "health [URL]",
		Short: "Check that a server is up, as a container's health check does",
		Long:  "Check that a server is up. URL is by default $BELIEFGYM_URL, or else http://" + defaultAddress + ".",
		Args:  arguments(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			url := strings.TrimSuffix(cmp.Or(cmp.Or(args...), os.Getenv("BELIEFGYM_URL"), "http://"+defaultAddress), "/") + "/healthz"
			response, err := (&http.Client{Timeout: 3 * time.Second}).Get(url)
			if err != nil {
				return err
			}
			defer response.Body.Close()
			if response.StatusCode != http.StatusOK {
				return fmt.Errorf("%s answered %s", response.Request.URL.Redacted(), response.Status)
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), "ok")
			return err
		},
	}
}
