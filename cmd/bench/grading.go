package main

import "strconv"

// benchGrading times batches with and without reveal_regret, in alternating rounds.
func benchGrading(b *bench) {
	const width = 2048
	s := b.serve()
	defer s.kill()
	header("Packed batches of "+strconv.Itoa(width)+", random actions", "Steps/s", "With `reveal_regret`", "Share", "Recorded in a run")
	for _, c := range []batchCase{
		{env: "tiger", actions: 3}, {env: "t-maze", actions: 4}, {env: "frozen-lake", actions: 4},
		{env: "maintenance", actions: 3}, {env: "hallway", actions: 5}, {env: "rock-sample", actions: 13}, {env: "tag", actions: 5},
		{env: "keys", actions: 7}, // hosted DoorKey-5x5; last, since it needs MiniGrid
	} {
		if !b.wants(c.env) {
			continue
		}
		if c.env == "keys" {
			b.pythonWith("minigrid")
			measure(b.script(hostDoorKey, s.url))
		}
		c.width = width
		graded, recorded := c, c
		graded.options, recorded.options = `"reveal_regret": true`, `"run": `+strconv.Quote(c.env)
		toRun := recorded.connect(b, s) // first, since its solves serve the other
		rates := medianRates(c.connect(b, s), graded.connect(b, s), toRun)
		row(c.env, figure(width*rates[0]), figure(width*rates[1]), figure(100*rates[1]/rates[0])+"%", figure(width*rates[2]))
	}
}
