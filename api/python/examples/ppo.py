"""Trains Stable-Baselines3's PPO on T-maze, and gives its regret.

The cue that says where the reward lies is shown only at the start, so an agent that acts on
observations must guess, and one that acts on beliefs need not.

Usage: python ppo.py [belief | observation | state]
"""

import argparse
import time

import torch
from stable_baselines3 import PPO

import beliefgym
from beliefgym.sb3 import make_vec_env

ENV, HORIZON, TEST_EPISODES, TEST_SEED = "t-maze", 50, 200, 7


def play_test_episodes(model: PPO, observe: str, run: str) -> None:
    with beliefgym.make(ENV, horizon=HORIZON, observe=observe, run=run, experiment_seed=TEST_SEED) as env:
        for _ in range(TEST_EPISODES):
            (observation, _), done = env.reset(), False
            while not done:
                action, _ = model.predict(observation, deterministic=True)
                observation, _, terminated, truncated, _ = env.step(action)
                done = terminated or truncated


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("observe", nargs="?", default="belief")
    parser.add_argument("--steps", type=int, default=100_000)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    torch.set_num_threads(1)

    envs = make_vec_env(ENV, 32, horizon=HORIZON, observe=args.observe)
    model = PPO(
        "MlpPolicy", envs, n_steps=64, batch_size=256, gamma=0.98, ent_coef=0.05, seed=args.seed, device="cpu"
    )
    model.learn(args.steps)
    envs.close()

    lab, run = beliefgym.Client(), f"ppo {args.observe} {time.strftime('%F %T')}"
    play_test_episodes(model, args.observe, run)
    recorded = lab.run(run, limit=0)
    totals, optimum = recorded["totals"], recorded["baseline"]["optimal"]["upper"]
    print(
        f"PPO earns {totals['discounted_return']:.4f} and the optimum {optimum:.4f}: regret {totals['regret']:.4f}"
    )


if __name__ == "__main__":
    main()
