package envs

import "runtime/debug"

const modulePath = "github.com/beliefgym/beliefgym"

// Version is the version of this module in the running program, as the Go tool
// stamped it: a release, a commit's pseudo-version, or "(devel)".
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range append(info.Deps, &info.Main) {
			if module.Path == modulePath && module.Version != "" {
				return module.Version
			}
		}
	}
	return "(devel)"
}
