"""Theory agents against Stable-Baselines3, all learning online on the same streams."""

from setlearn_agents import compare

study = compare(
    "AppleTasting-v0",
    ["version-space", "exp4at", "ppo", "dqn"],
    seeds=3,
    hypotheses="thresholds",
    n_items=16,
    horizon=500,
    out="results/theory-against-rl",
)
print(study)
print(study.runs.pivot(index="seed", columns="agent", values="mistakes"))
