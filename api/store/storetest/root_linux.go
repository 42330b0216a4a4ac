package storetest

import (
	"os"
	"os/exec"
	"syscall"
)

// dropRoot makes a command run as nobody if we are root, which PostgreSQL refuses
// to be, and end with this process even if that is killed.
func dropRoot(cmd *exec.Cmd, folder string) error {
	const nobody = 65534
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGQUIT}
	if os.Geteuid() != 0 {
		return nil
	}
	cmd.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	return os.Chown(folder, nobody, nobody)
}
