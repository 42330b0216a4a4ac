package main

import _ "embed"

//go:embed enumerate.py
var pythonEnumerate string

func benchEnumerate(b *bench) {
	b.pythonWith("minigrid, tqdm")
	s := b.serve()
	defer s.kill()
	header("Environment", "Calls of step", "Seconds", "Calls/s", "Its own steps/s, one core", "Ratio")
	for _, env := range []string{"MiniGrid-Empty-5x5-v0", "MiniGrid-MemoryS7-v0"} {
		if !b.wants(env) {
			continue
		}
		got := printed[struct{ Calls, Seconds, Own float64 }](measure(b.script(pythonEnumerate, s.url, env)))
		rate := got.Calls / got.Seconds
		row(env, figure(got.Calls), figure(got.Seconds), figure(rate), figure(got.Own), times(rate/got.Own))
	}
}
