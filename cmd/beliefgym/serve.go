package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/beliefgym/beliefgym/api"
	"github.com/beliefgym/beliefgym/api/store"
)

const defaultAddress = "127.0.0.1:8080"

func serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve environments, planners and experiments over HTTP",
		Long: "Serve environments, planners and experiments over HTTP.\n" +
			"SIGTERM or Ctrl-C finishes the requests in flight and saves the live instances for the next start.",
		Example: "  beliefgym serve\n  beliefgym serve --listen 0.0.0.0:8080 --db postgres://gym@db/gym",
		Args:    arguments(0, 0),
	}
	config, flags := api.DefaultConfig(), cmd.Flags()
	flags.SortFlags = false
	address := flags.String("listen", defaultAddress, "the `address` to listen on; any but loopback needs a token")
	location := flags.String("db", "", "an SQLite `file` or a postgres:// URL; by default a file in your data folder")
	flags.StringVar(&config.Token, "token", "", "require this `token` of clients; by default $BELIEFGYM_TOKEN")
	flags.StringSliceVar(&config.AllowedHosts, "allow-host", nil, "also answer to these host `names`, as behind a proxy")
	flags.StringVar(&config.Name, "name", "", "the `name` under which instances are saved; by default the host and the address")
	var private privateServer
	flags.Var((*positive)(&private.owner), "owner", "serve the process of this `id` alone: make a token, end with it, and save no instances")
	flags.StringVar(&private.share, "share", "", "with --owner, start no server if one runs under this `name`, and print that one's URL")
	flags.BoolVar(&private.restart, "restart", false, "with --share, start only in the place of a server that was killed")
	newLogger := addLogFlags(cmd)
	modelLimits := addLimitFlags(cmd)
	addServerLimitFlags(cmd, &config)
	completeQueue := addQueueFlags(cmd, &config)

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if err := completeQueue(*location); err != nil {
			return err
		}
		config.Logger, config.Models, config.OwnsProcess = newLogger(), *modelLimits, true
		if err := applyBudget(cmd, &config); err != nil {
			return err
		}
		out := cmd.OutOrStdout()
		if private.owner != 0 {
			return private.serve(cmd.Context(), config, *address, *location, out)
		}
		if private.share != "" || private.restart {
			return errors.New("--share and --restart need --owner")
		}
		return serve(cmd.Context(), config, *address, *location, func(address net.Addr) (string, error) {
			fmt.Fprintf(out, "Listening on http://%s\n", address)
			return tokenFor(address, strings.TrimSpace(cmp.Or(config.Token, os.Getenv("BELIEFGYM_TOKEN"))), out), nil
		})
	}
	cmd.MarkFlagsMutuallyExclusive("owner", "token")
	return cmd
}

// serve runs a server. announce tells its clients where it listens, and chooses their token.
func serve(ctx context.Context, config api.Config, address, location string, announce func(net.Addr) (token string, err error)) error {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return fmt.Errorf("%w: choose another address with --listen", err)
	}
	defer listener.Close()
	if config.Store, err = store.Open(ctx, location); err != nil {
		return err
	}
	defer config.Store.Close()
	config.Store.LimitPool(config.Cores)
	config.Name = cmp.Or(config.Name, config.Store.ServerName(listener.Addr().String()))
	if config.Token, err = announce(listener.Addr()); err != nil {
		return err
	}
	server, err := api.New(config)
	if err != nil {
		return err
	}
	return server.Serve(ctx, listener)
}

// tokenFor makes and prints a token if other machines can reach a server that was given none.
func tokenFor(address net.Addr, given string, out io.Writer) string {
	if given != "" || api.IsLoopback(address) {
		return given
	}
	token := rand.Text()
	fmt.Fprintf(out, "Other machines can reach this address, so clients need a token: BELIEFGYM_TOKEN=%s\n", token)
	return token
}
