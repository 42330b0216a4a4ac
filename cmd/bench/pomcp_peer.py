"""Prints how many simulations a second pomdp-py's POMCP makes on its own Tiger."""

import sys
import time

import pomdp_py
from pomdp_py.problems.tiger.tiger_problem import TigerProblem

simulations, depth, exploration, seconds = map(int, sys.argv[1:])
done, spent = 0, 0.0
while spent < seconds:
    agent = TigerProblem.create("tiger-left", 0.5, 0.15).agent
    agent.set_belief(pomdp_py.Particles.from_histogram(agent.belief, num_particles=100), prior=True)
    planner = pomdp_py.POMCP(
        max_depth=depth,
        discount_factor=0.95,
        num_sims=simulations,
        exploration_const=exploration,
        rollout_policy=agent.policy_model,
        show_progress=False,
    )
    began = time.perf_counter()
    planner.plan(agent)
    spent += time.perf_counter() - began
    done += planner.last_num_sims
print(done / spent)
