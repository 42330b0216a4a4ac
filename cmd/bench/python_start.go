package main

import _ "embed"

//go:embed python_start.py
var pythonStart string

// benchPythonStart needs the default address, so it takes a network namespace.
func benchPythonStart(b *bench) {
	command := b.command(peer("unshare"), "--map-root-user", "--net", b.pythonWith("gymnasium"), "-c", pythonStart)
	command.Env = append(command.Env, b.pythonPath(), "BELIEFGYM_BINARY="+b.binary)
	medians := printed[[]float64](measure(command))
	header("Server", "Seconds", "More than with one running")
	row("Running", figure(medians[0]), "")
	row("Started, on an existing database", figure(medians[1]), figure(medians[1]-medians[0]))
	row("Started, on a new database", figure(medians[2]), figure(medians[2]-medians[0]))
}
