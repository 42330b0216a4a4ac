package main

const hostDoorKey = `
import sys, beliefgym, gymnasium, minigrid
beliefgym.Client(sys.argv[1]).upload("keys", gymnasium.make("MiniGrid-DoorKey-5x5-v0"), seeds=range(100))
`

func benchDoorKey(b *bench) {
	const width = 2048
	b.pythonWith("minigrid")
	s := b.serve()
	defer s.kill()
	measure(b.script(hostDoorKey, s.url))
	header("DoorKey-5x5", "Peer", "Its steps/s", "beliefgym, steps/s", "Speed-up")
	p := pythonBench{b, s.url}
	p.beside(width, "keys", "envpool", client{"with": "EnvPool", "env": "MiniGrid-DoorKey-5x5-v0"})
	p.beside(width, "keys", "navix", client{"with": "Navix", "env": "Navix-DoorKey-5x5-v0"})
}
