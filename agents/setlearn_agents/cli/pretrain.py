"""`setlearn pretrain`."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Option

from setlearn_agents.cli import options
from setlearn_agents.cli.output import say
from setlearn_agents.output.progress import progress_bar
from setlearn_gym import SETS


def pretrain(
    out: options.Out = Path("pretrained"),
    steps: Annotated[
        int | None,
        Option(
            help="Steps to train for, each a block of rounds.  [default: as the shipped weights]"
        ),
    ] = None,
    seed: Annotated[int, Option(help="The seed of the tables and of the training.")] = 0,
) -> None:
    """Train the agent `pretrained` again, on synthetic tables."""
    from setlearn_agents import rl
    from setlearn_agents.output.files import check_outputs, make_folder, write_atomically

    check_outputs(out, {"pretrained.npz": b"steps.npy"})
    make_folder(out)
    with progress_bar("training") as progress:
        network = rl.pretrain(steps, seed, progress)
    path = out / "pretrained.npz"
    write_atomically(path, network.to_bytes())
    say(f"Wrote {path}. To compare it with the shipped weights:")
    agents = shlex.quote(f"{path},pretrained")
    say(f"  setlearn compare {SETS} --data phishing --horizon 1000 --agents {agents}")
