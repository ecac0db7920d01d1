"""Draw the README's animation and the tutorial's pictures again, into docs/figures."""

import os
import re
import shutil
import tempfile
from pathlib import Path

import gymnasium as gym
import numpy as np
from PIL import Image, ImageDraw

from setlearn_agents import make_agent
from setlearn_gym import APPLES, SETS

DOCS = Path(__file__).resolve().parents[1]
GAME = {"n_items": 40, "horizon": 60, "render_mode": "rgb_array"}


def frames(env_id, name, target):
    env, agent = gym.make(env_id, target=target, **GAME), make_agent(name)
    observation, _ = env.reset(seed=1)
    agent.reset(env.unwrapped.task, seed=0)
    caption = Image.new("RGB", (env.render().shape[1], 26), "white")
    ImageDraw.Draw(caption).text((8, 8), f"{env_id}, played by {name}", "black", font_size=15)
    for _ in range(GAME["horizon"]):
        observation, reward, *_ = env.step(agent.act(observation))
        agent.learn(observation, reward)
        yield np.vstack([caption, env.render()])


def animation():
    games = (
        frames(SETS, "min-consistent", range(9, 30)),
        frames(APPLES, "version-space", range(24, 40)),
    )
    first, *others = (Image.fromarray(np.vstack(pair)) for pair in zip(*games, strict=True))
    times = [300] * 20 + [120] * (len(others) - 20) + [1500]
    first.save(
        DOCS / "figures/games.gif", save_all=True, append_images=others, duration=times, loop=0
    )


def tutorial():
    """Its own code saves its pictures."""
    page = (DOCS / "tutorial.md").read_text(encoding="utf-8")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        exec(
            "\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), {"__name__": "__main__"}
        )
        for picture in Path().glob("*.png"):
            shutil.copy(picture, DOCS / f"figures/tutorial-{picture.name}")
        os.chdir(DOCS)


if __name__ == "__main__":
    animation()
    tutorial()
