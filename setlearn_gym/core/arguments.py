"""A problem's arguments are declared and described once, in its game; environments borrow them."""

import inspect
import re
from collections.abc import Callable
from functools import wraps
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar

from gymnasium.vector import AutoresetMode

from setlearn_gym.core.game import Game

P = ParamSpec("P")
Environment = TypeVar("Environment", bound=type)


class Arguments(Generic[P]):
    """Turns the arguments of an environment into those of `SingleEnv` or `BatchEnv`.

    Their own come first, since only there can a type checker or an editor add them to a game's.
    """

    def __init__(self, game: Callable[P, Game]) -> None:
        self.game: Any = game

    def single(
        self, render_mode: str | None = None, *_: P.args, **arguments: P.kwargs
    ) -> tuple[Game, str | None]:
        """The arguments of `SingleEnv`, from its own and the game's.

        Args:
            render_mode: "rgb_array" or "ansi", for `render()` to show the episode so far as an
                image or as text; None for no picture.
        """
        return self.game.from_arguments(arguments), render_mode

    def batch(
        self,
        num_envs: int = 1,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        *_: P.args,
        **arguments: P.kwargs,
    ) -> tuple[Game, int, AutoresetMode | str, str | None]:
        """The arguments of `BatchEnv`, from its own and the game's.

        Args:
            num_envs: The number of sub-environments.
            autoreset_mode: "NextStep" resets in a step of its own after an episode's last, and
                "SameStep" in the last one itself. Gymnasium's `AutoresetMode` may name either.
            render_mode: "rgb_array" or "ansi", for `render()` to show each sub-environment's
                episode so far as an image or as text; None for no picture.
        """
        return self.game.from_arguments(arguments), num_envs, autoreset_mode, render_mode


def takes(method: Callable[P, Any]) -> Callable[[Any], Callable[Concatenate[Any, P], None]]:
    """Make the `**arguments` of an `__init__` those of a method of `Arguments`, and no others."""

    def decorate(init: Any) -> Any:
        signature = inspect.signature(init)
        *named, _ = signature.parameters.values()
        taken = {each.name: each for each in named}
        sources = (method, method.__self__.game)  # type: ignore[attr-defined]
        for source in sources:
            for name, each in inspect.signature(source).parameters.items():
                if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
                    taken.setdefault(name, each.replace(kind=each.KEYWORD_ONLY))

        @wraps(init)
        def checked(*positional: Any, **arguments: Any) -> None:
            unknown = [name for name in arguments if name not in taken]
            if unknown:
                message = f"got an unexpected keyword argument {unknown[0]!r}"
                raise TypeError(f"{init.__qualname__}() {message}")
            init(*positional, **arguments)

        vars(checked)["__signature__"] = signature.replace(parameters=[*taken.values()])
        vars(checked)["sources"] = sources
        checked.__annotations__ = {each.name: each.annotation for each in [*taken.values()][1:]}
        return checked

    return decorate


def describes_arguments(environment: Environment) -> Environment:
    """Replace the `Args` in a class's docstring with those of all that its `__init__` `takes`.

    In the source they only name the game, but `help()` should describe each argument.
    """
    if environment.__doc__:  # python -OO strips docstrings
        doc = inspect.cleandoc(environment.__doc__)
        sources = vars(environment)["__init__"].sources
        entries = "".join(_entries(inspect.cleandoc(source.__doc__)) for source in sources)
        environment.__doc__ = doc.replace(_entries(doc), entries)
    return environment


def _entries(doc: str) -> str:
    """The lines under `Args:`."""
    return "".join(re.findall(r"^Args:\n((?:    .*\n)+)", doc + "\n", re.MULTILINE))
