//go:build !linux

package storetest

import "os/exec"

// dropRoot is needed only in Linux containers, where tests run as root.
func dropRoot(*exec.Cmd, string) error { return nil }
