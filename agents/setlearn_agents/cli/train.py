"""`setlearn train`."""

import io
import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from setlearn_agents.cli import options
from setlearn_agents.cli.output import progress_bar, say
from setlearn_agents.cli.studies import execute

if TYPE_CHECKING:
    from setlearn_agents.rl import Training


def train(
    context: typer.Context,
    env: options.EnvId,
    policy: Annotated[
        str,
        Option(
            help="PPO with shared weights (itemwise) or an MLP (mlp), or RecurrentPPO (recurrent)."
        ),
    ] = "itemwise",
    steps: Annotated[
        int | None,
        Option(help="Steps to train for.  [default: 500,000 for sets, 200,000 for apples]"),
    ] = None,
    held_out: Annotated[float, Option(help="The share of the targets kept for scoring.")] = 0.25,
    seed: Annotated[int, Option(help="The seed of the split and of the training.")] = 0,
    seeds: Annotated[int, Option(help="Episodes to score each agent on.")] = 200,
    out: options.Out = Path("trained"),
    hypotheses: options.Hypotheses = None,
    n_items: Annotated[int | None, Option(help="The number of items.  [default: 32]")] = None,
    horizon: Annotated[int, Option(help="Rounds in an episode.")] = 50,
    noise: options.Noise = None,
    feedback: options.FeedbackMode = None,
    costs: options.Costs = None,
    settings: options.Settings = None,
) -> None:
    """Train a policy across episodes, and score it on held-out targets."""
    from setlearn_agents import rl
    from setlearn_agents.store.files import make_folder
    from setlearn_agents.study.arguments import Reader
    from setlearn_agents.study.environment_spec import EnvironmentSpec, find_environment
    from setlearn_agents.study.plan import read_seeds
    from setlearn_agents.study.run import comparison

    registered = find_environment(env)
    flags = {"hypotheses": hypotheses, "n_items": n_items, "horizon": horizon, "noise": noise}
    flags |= {"feedback": feedback, "costs": costs}
    arguments = Reader(registered).resolve(options.typed_arguments(context, flags, settings))
    line_up = EnvironmentSpec.of(registered, arguments).line_up
    read_seeds(seeds)
    make_folder(out)
    with progress_bar("training") as progress:
        training = rl.train(
            env,
            policy=policy,
            steps=steps,
            held_out=held_out,
            seed=seed,
            progress=progress,
            **arguments,
        )
    _save(training, out)
    counts = len(training.training_targets), len(training.held_out_targets)
    say(f"Wrote model.zip, learning.csv, learning.png and targets.json to {out}")
    say(f"Trained on {counts[0]:,} targets; scoring on the {counts[1]:,} others.")

    rival = line_up.rival
    agents = {f"ppo-{policy}": str(out / "model.zip"), rival: rival}
    held = arguments | {"targets": training.held_out_targets}
    execute(comparison(env, agents, seeds, held, options.command_line(context)), out)


def _save(training: "Training", out: Path) -> None:
    from setlearn_agents.report.plots import learning_picture
    from setlearn_agents.report.sheets import csv_bytes
    from setlearn_agents.store.files import write_atomically

    model = io.BytesIO()
    training.model.save(model)
    parts = {"training": training.training_targets, "held_out": training.held_out_targets}
    targets = {name: masks.astype(int).tolist() for name, masks in parts.items()}
    write_atomically(out / "model.zip", model.getvalue())
    write_atomically(out / "targets.json", json.dumps(targets).encode())
    write_atomically(out / "learning.csv", csv_bytes(training.curve))
    write_atomically(out / "learning.png", learning_picture(training.curve))
