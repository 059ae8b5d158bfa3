"""Trains each signal of a scenario by fitted Q-iteration: train_signals.py SCENARIO [ROUNDS]"""

import sys

import numpy as np
import supersuit

from sim3d.rl import ManySignalsEnv

COPIES, DISCOUNT, RIDGE, SWEEPS = 2, 0.85, 0.3, 25
city, rounds = ManySignalsEnv(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 6
padded = supersuit.pad_action_space_v0(supersuit.pad_observations_v0(city))
envs = supersuit.concat_vec_envs_v1(supersuit.pettingzoo_env_to_vec_env_v1(padded), COPIES)
agents, random = city.possible_agents, np.random.default_rng(0)
phases = np.array([city.action_space(agent).n for agent in agents])


def features(seen):
    return np.concatenate([seen, np.sqrt(seen), np.ones((*seen.shape[:-1], 1))], axis=-1)


def best_phases(seen):
    by_agent = features(seen).reshape(-1, len(agents), size).swapaxes(0, 1)
    return np.ravel([(by_agent[at] @ w).argmax(axis=1) for at, w in enumerate(weights)], order="F")


def fit(w, before, taken, rewards, after):
    """Each phase's worth is linear in the features. Every round refits it to all that was seen."""
    rows = [taken == phase for phase in range(w.shape[1])]
    seen_with = [before[r] for r in rows]
    solvers = [np.linalg.solve(x.T @ x + RIDGE * np.eye(size), x.T) for x in seen_with]
    for _ in range(SWEEPS):
        targets = rewards + DISCOUNT * np.minimum((after @ w).max(axis=1), 0)
        w[:] = np.transpose([solve @ targets[r] for solve, r in zip(solvers, rows, strict=True)])


def report(name, env, policy):
    seen, lost = env.reset(seed=1000)[0], 0.0
    while env.agents:
        seen, rewards, *_ = env.step(policy([seen[agent] for agent in agents]))
        lost -= sum(rewards.values())
    trips, mean = map(city.simulation.summary().get, ("trips_completed", "vehicle_travel_time"))
    print(f"{name}: {lost:.0f} person-minutes lost at signals, {trips} trips of {mean or 0:.0f} s")


size, memory = features(envs.observation_space.low).size, []
weights = [np.zeros((size, count)) for count in phases]
for done in range(rounds):
    seen, is_over = envs.reset(seed=done * COPIES)[0], False
    while not is_over:
        explores = random.random(envs.num_envs) < max(0.4**done, 0.05)
        taken = np.where(explores, random.integers(np.tile(phases, COPIES)), best_phases(seen))
        after, rewards, _, (is_over, *_), _ = envs.step(taken)
        memory += [] if is_over else [(features(seen), taken, rewards, features(after))]
        seen = after
    columns = [np.concatenate(column) for column in zip(*memory, strict=True)]
    for at, w in enumerate(weights):
        fit(w, *(column[at :: len(agents)] for column in columns))

report("Its own program", city, lambda seen: {})
report("Trained", padded, lambda seen: dict(zip(agents, best_phases(np.array(seen)), strict=True)))
