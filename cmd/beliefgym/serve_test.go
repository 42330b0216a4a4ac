//go:build unix

package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/beliefgym/beliefgym/api/store/storetest"
	"github.com/beliefgym/beliefgym/envs/envtest"
)

const mostKB = 500_000

// memoryCap is a shell command that limits the heap, except under the race detector,
// whose shadow memory would count against it.
func memoryCap() string {
	build, _ := debug.ReadBuildInfo()
	if runtime.GOOS != "linux" || slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		return ""
	}
	return fmt.Sprintf("ulimit -d %d; ", mostKB)
}

func TestTrainingCarriesOnAcrossSIGTERM(t *testing.T) {
	db := storetest.NewFile(t)
	s := startServer(t, db)
	if out, err := exec.Command("beliefgym", "health", s.URL).CombinedOutput(); err != nil {
		t.Errorf("health: %v: %s", err, out)
	}
	path := s.Create(`{"env": "cliff-walking"}`)
	s.OK("POST "+path+"/reset", "")
	s.OK("POST "+path+"/step", `{"action": "up"}`)
	s.terminate()
	if log := s.log(); strings.Contains(log, "/step") || !strings.Contains(log, "saved instances") {
		t.Errorf("the log is %s", log)
	}
	if exec.Command("beliefgym", "health", s.URL).Run() == nil {
		t.Error("a stopped server is healthy")
	}

	s = startServer(t, db, "--max-instances", "1")
	if reply := s.OK("POST "+path+"/step", `{"action": "up"}`); reply.Get("observation").Int() != 12 {
		t.Errorf("after a restart the second step gave %s", reply.Body)
	}
	s.Call("POST /v1/instances", `{"env": "tiger"}`).Fails(429, "at_capacity")
	s.terminate()
}

func TestSignalsDuringAStartLoseNothingAndACrashRestoresNothingTwice(t *testing.T) {
	db := storetest.NewFile(t)
	s := startServer(t, db, "--name", "lab")
	used := s.Create(`{"env": "grid", "params": {"size": 100}, "run": "large"}`)
	unused := s.Create(`{"env": "tiger"}`)
	s.terminate()
	for pause := range 4 {
		s = startServer(t, db, "--name", "lab")
		for range 2 {
			time.Sleep(time.Duration(pause) * time.Millisecond)
			_ = s.process.Process.Signal(syscall.SIGTERM)
		}
		_ = s.wait()
	}

	s = startServer(t, db, "--name", "lab")
	s.OK("POST "+used+"/reset", nil)
	s.kill()
	s = startServer(t, db, "--name", "lab")
	s.Call("GET "+used, nil).Fails(404, "not_found")
	s.OK("GET "+unused, nil)
	s.terminate()
}

func TestHugeDeclarationsAreRefusedBeforeTheyAreAllocated(t *testing.T) {
	s := startDaemon(t, exec.Command("sh", "-c", memoryCap()+`exec beliefgym serve --listen 127.0.0.1:0 --db "$0"`, storetest.NewFile(t)))
	for _, states := range []string{"2000000000", "400000"} {
		file := "discount: 0.9\nstates: " + states + "\nactions: 2\nobservations: 2\nT: * uniform\nO: * uniform\n"
		s.Call("PUT /v1/envs/huge", file).Fails(422, "limit_exceeded")
	}
	s.terminate()
	if peak := s.process.ProcessState.SysUsage().(*syscall.Rusage).Maxrss; runtime.GOOS == "linux" && peak > mostKB {
		t.Errorf("the server reached %d KB", peak)
	}
}

func TestTheAPIPagesExamplesRun(t *testing.T) {
	if _, err := exec.LookPath("curl"); err != nil {
		t.Skip("curl is not installed")
	}
	page, err := os.ReadFile("../../docs/api.md")
	envtest.OK(t, err)
	script := "set -e\n"
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllSubmatch(page, -1) {
		script += string(block[1])
	}
	s := startServer(t, storetest.NewFile(t))
	shell := exec.Command("sh", "-c", script)
	shell.Env = append(os.Environ(), "BELIEFGYM_URL="+s.URL, "no_proxy=*")
	out, err := shell.CombinedOutput()
	if err != nil || bytes.Contains(out, []byte(`"code"`)) || !bytes.Contains(out, []byte(`"optimal"`)) {
		t.Errorf("%v: %s", err, out)
	}
	s.terminate()
}
