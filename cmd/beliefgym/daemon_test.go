package main

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/beliefgym/beliefgym/api/apitest"
	"github.com/beliefgym/beliefgym/api/store/storetest"
	"github.com/beliefgym/beliefgym/envs/envtest"
)

// daemon is a server or a worker in a process of its own.
type daemon struct {
	*apitest.Server // the API, or a worker's metrics
	t               *testing.T
	process         *exec.Cmd
	logPath         string
	wait            func() error
}

func startServer(t *testing.T, location string, flags ...string) *daemon {
	return startDaemon(t, exec.Command("beliefgym", append([]string{"serve", "--listen", "127.0.0.1:0", "--db", location}, flags...)...))
}

// startDaemon returns as soon as the process has printed its first line.
func startDaemon(t *testing.T, process *exec.Cmd) *daemon {
	t.Helper()
	d := &daemon{t: t, process: process, logPath: filepath.Join(t.TempDir(), "log"), wait: sync.OnceValue(process.Wait)}
	log := envtest.Must(os.Create(d.logPath))
	defer log.Close()
	process.Stderr, process.Env = log, append(os.Environ(), "BELIEFGYM_TOKEN=")
	stdout := envtest.Must(process.StdoutPipe())
	envtest.OK(t, process.Start())
	first, err := bufio.NewReader(stdout).ReadString('\n')
	t.Cleanup(func() {
		d.kill()
		if text := first + d.log(); t.Failed() || strings.Contains(text, storetest.Password) || strings.Contains(text, "DATA RACE") {
			t.Errorf("the log of %s:\n%s", process.Args[1], text)
		}
	})
	envtest.OK(t, err)
	var address []string
	envtest.WaitFor(t, "its address", func() bool {
		address = regexp.MustCompile(`(http://127\.0\.0\.1:\d+)\D`).FindStringSubmatch(first + d.log())
		return address != nil
	})
	d.Server = apitest.At(t, address[1])
	return d
}

func (d *daemon) log() string { return string(envtest.Must(os.ReadFile(d.logPath))) }

// kill is kill -9.
func (d *daemon) kill() {
	_ = d.process.Process.Kill()
	_ = d.wait()
}

func (d *daemon) terminate() {
	d.t.Helper()
	envtest.OK(d.t, d.process.Process.Signal(syscall.SIGTERM), d.wait())
}
