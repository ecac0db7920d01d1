"""`setlearn train`."""

import io
import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

from setlearn_agents.cli import options
from setlearn_agents.cli.output import say
from setlearn_agents.cli.studies import execute
from setlearn_agents.output.progress import progress_bar
from setlearn_gym.checks import whole_number

if TYPE_CHECKING:
    from setlearn_agents.rl import Training

MAX_TRAININGS = 1_000
_OUTPUTS = {
    "learning.csv": b"steps,training,held_out",
    "targets.json": b'{"training": [[',
    "learning.png": None,
}


def train(
    context: typer.Context,
    env: options.EnvId,
    policy: Annotated[
        str,
        Option(
            help="The policy: itemwise (PPO, with weights shared between items), mlp (PPO with an "
            "MLP) or recurrent (RecurrentPPO)."
        ),
    ] = "itemwise",
    steps: Annotated[
        int | None,
        Option(help="Steps to train for.  [default: 800,000 for sets, 500,000 for apples]"),
    ] = None,
    held_out: Annotated[
        float, Option(help="The share of the targets to hold out from training; may be 0.")
    ] = 0.25,
    worst: Annotated[
        bool,
        Option(
            "--worst",
            help="Also train on the instances that a search finds against the policy. "
            "Needed for realizable apples only.",
        ),
    ] = False,
    seed: Annotated[int, Option(help="The seed of the held-out split and of the training.")] = 0,
    seeds: Annotated[int, Option(help="The number of episodes to score each agent on.")] = 200,
    out: options.Out = Path("trained"),
    hypotheses: options.Hypotheses = None,
    n_items: Annotated[int | None, Option(help="The number of items.  [default: 32]")] = None,
    horizon: Annotated[int, Option(help="The rounds in an episode.")] = 50,
    noise: options.Noise = None,
    feedback: options.FeedbackMode = None,
    costs: options.Costs = None,
    delay: options.Delay = None,
    settings: options.Settings = None,
    runs: Annotated[
        int,
        Option(
            help="The number of independent trainings, with seeds from --seed on. They share one "
            "held-out split, and are scored together as one row."
        ),
    ] = 1,
) -> None:
    """Train a policy across episodes, and score it on held-out targets and on the whole class."""
    from setlearn_agents import rl
    from setlearn_agents.output.files import check_outputs, make_folder
    from setlearn_agents.study.arguments import Reader
    from setlearn_agents.study.entries import read_agents
    from setlearn_agents.study.environment_spec import (
        EnvironmentSpec,
        check_names,
        find_environment,
        parameters,
    )
    from setlearn_agents.study.plan import Plan, comparison_jobs, read_seeds
    from setlearn_agents.study.store.store import Store

    registered = find_environment(env)
    flags = {"hypotheses": hypotheses, "n_items": n_items, "horizon": horizon, "noise": noise}
    flags |= {"feedback": feedback, "costs": costs, "delay": delay}
    if worst and "worst" in parameters(registered):  # an environment's own argument comes first
        flags["worst"] = True
        worst = False
    arguments = Reader(registered).resolve(options.typed_arguments(context, flags, settings))
    check_names(registered, arguments)
    whole = EnvironmentSpec.of(registered, arguments, "the whole class")
    chosen = read_seeds(seeds)
    Store(out).check_folder()
    numbers = range(1, 1 + whole_number("runs", runs, limit=MAX_TRAININGS))
    files = [out / (f"model-{number}.zip" if runs > 1 else "model.zip") for number in numbers]
    check_outputs(out, _OUTPUTS | dict.fromkeys(file.name for file in files))
    make_folder(out)
    curves = []
    for place, file in enumerate(files):
        with progress_bar("training") as progress:
            training = rl.train(
                env,
                policy=policy,
                steps=steps,
                held_out=held_out,
                seed=seed + place,
                split_seed=seed,
                progress=progress,
                **arguments | ({"worst": True} if worst else {}),
            )
        curves.append(training.curve)
        _save(training, file, curves)
    counts = len(training.training_targets), len(training.held_out_targets)
    models = ", ".join(file.name for file in files)
    say(f"Wrote {models}, learning.csv, learning.png and targets.json to {out}")
    say(f"Trained on {counts[0]:,} targets, and held out {counts[1]:,}.")
    label = f"ppo-{policy}-worst" if worst else f"ppo-{policy}"
    if worst:
        say(f"{label} observes the version space, so it uses the class; a plain model does not.")

    agents = read_agents(
        [(label, {"runs": files} if runs > 1 else files[0]), ("", whole.line_up.rival)]
    )
    jobs = comparison_jobs(whole, agents, bayes_optimal=True)
    if counts[1]:
        held = arguments | {"targets": training.held_out_targets}
        environment = EnvironmentSpec.of(registered, held, "held-out targets")
        jobs = comparison_jobs(environment, agents, bayes_optimal=False) + jobs
    execute(Plan(registered.id, options.command_line(context), chosen, jobs), out)


def _save(training: "Training", file: Path, curves: list[Any]) -> None:
    """The learning curve is the mean of the trainings so far."""
    from setlearn_agents.output.files import write_atomically
    from setlearn_agents.output.sheets import csv_bytes
    from setlearn_agents.study.report.plots import learning_picture

    model = io.BytesIO()
    out = file.parent
    curve = (sum(curves[1:], curves[0]) / len(curves)).assign(steps=training.curve["steps"])
    training.model.save(model)
    parts = {"training": training.training_targets, "held_out": training.held_out_targets}
    targets = {name: masks.astype(int).tolist() for name, masks in parts.items()}
    write_atomically(out / "targets.json", json.dumps(targets).encode())
    write_atomically(file, model.getvalue())
    write_atomically(out / "learning.csv", csv_bytes(curve))
    write_atomically(out / "learning.png", learning_picture(curve))
