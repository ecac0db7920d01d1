"""`setlearn compare`."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from setlearn_agents.cli import options
from setlearn_agents.cli.studies import execute
from setlearn_gym.checks import comma_list, wrong


def compare(
    context: typer.Context,
    env: options.EnvId,
    agents: Annotated[
        str | None,
        Option(
            help="The agents, separated by commas: names from `setlearn list`, module:Class, a "
            "saved model's .zip, or an .npz from `setlearn pretrain`.  "
            "[default: those that suit the task]"
        ),
    ] = None,
    seeds: Annotated[
        int, Option(help="The number of seeds, N. Each agent runs on seeds 0..N-1.")
    ] = 10,
    out: options.Out = Path("results"),
    hypotheses: options.Hypotheses = None,
    n_items: options.Items = None,
    horizon: options.Horizon = None,
    target: Annotated[
        str | None,
        Option(help="The positive items, such as 3,10-19.  [default: a random hypothesis]"),
    ] = None,
    targets: options.Targets = None,
    available: Annotated[
        str | None, Option(help="For sets: the items that are available, written as for --target.")
    ] = None,
    noise: options.Noise = None,
    feedback: options.FeedbackMode = None,
    costs: options.Costs = None,
    delay: options.Delay = None,
    data: Annotated[
        str | None,
        Option(
            help="A table of cases: phishing, breast-cancer, or a file (text, a workbook, "
            "Parquet or ARFF)."
        ),
    ] = None,
    label: options.Label = None,
    positive: options.Positive = None,
    negative: options.Negative = None,
    drop: options.Drop = None,
    encoding: options.Encoding = None,
    decimal: options.Decimal = None,
    history: Annotated[
        str | None,
        Option(
            metavar="FILE",
            help="For apple tasting: earlier accepted cases for the agents to start from, with "
            "the columns of --data.",
        ),
    ] = None,
    order: Annotated[
        str | None,
        Option(help="For apple tasting: the rows' order, shuffle or file.  [default: shuffle]"),
    ] = None,
    settings: options.Settings = None,
    jobs: options.Jobs = 1,
    scheduler: options.Scheduler = None,
    fresh: options.Fresh = False,
    reuse: options.Reuse = False,
    header: options.Header = None,
    sheet: options.Sheet = None,
    separator: options.Separator = None,
    worst: Annotated[
        str | None,
        Option(
            metavar="realizable|any",
            help="Also search for each agent's worst instance, among realizable ones or all. The "
            "regret found is a lower bound on its worst case.",
        ),
    ] = None,
    worst_episodes: Annotated[
        int | None,
        Option(help="The episodes in each --worst search.  [default: 400,000 / horizon]"),
    ] = None,
    guard: Annotated[
        bool,
        Option(
            "--guard",
            help="Also run each agent under a guard, which overrides it to limit its regret. With "
            "--worst realizable, the guard assumes realizability.",
        ),
    ] = False,
    sweep: Annotated[
        list[str] | None,
        Option(
            metavar="KEY=A,B",
            help="Run with each of these values of an environment's argument; repeatable.",
        ),
    ] = None,
    tune: Annotated[
        list[str] | None,
        Option(
            metavar="AGENT.KEY=A,B",
            help="Tune an agent's parameter over these values on separate seeds, and score the "
            "best one; repeatable.",
        ),
    ] = None,
    metric: Annotated[
        list[str] | None,
        Option(
            metavar="NAME=MODULE:FUNCTION",
            help="Also report this function from an episode to a number; repeatable.",
        ),
    ] = None,
    unlabelled: options.Unlabelled = None,
    types: options.Types = None,
    baseline: Annotated[
        list[str] | None,
        Option(
            metavar="RULE",
            help="For apple tasting: also run a fixed rule, such as your current policy. It is a "
            "column of --data, which is then not a feature, or an expression such as "
            '"income > 1200"; repeatable.',
        ),
    ] = None,
) -> None:
    """Compare agents, and the constant policies, on the same targets and streams."""
    from setlearn_agents.cli.baselines import BaselineReader
    from setlearn_agents.study.arguments import Reader
    from setlearn_agents.study.comparison import comparison
    from setlearn_agents.study.environment_spec import find_environment

    flags = {
        "hypotheses": hypotheses,
        "n_items": n_items,
        "horizon": horizon,
        "target": target,
        "targets": targets,
        "available": available,
        "noise": noise,
        "feedback": feedback,
        "costs": costs,
        "delay": delay,
        "history": history,
        "data": data,
        "label": label,
        "positive": options.labels(positive),
        "negative": options.labels(negative),
        "drop": options.columns(drop) or None,
        "unlabelled": options.labels(unlabelled),
        "types": options.types(types) or None,
        "encoding": encoding,
        "decimal": decimal,
        "header": header,
        "sheet": sheet,
        "separator": separator,
        "order": order,
    }
    typed = options.typed_arguments(context, flags, settings)
    typed |= options.given(
        worst=worst,
        worst_episodes=worst_episodes,
        guard=guard or None,
        sweep=options.lists("--sweep", sweep) or None,
        metrics=options.pairs("--metric", metric) or None,
    )
    entries = _tuned(agents, options.lists("--tune", tune)) if tune else agents
    asked = env, entries, seeds, typed, options.command_line(context)
    if baseline:
        reader = BaselineReader(find_environment(env), baseline)
        plan = comparison(*asked, reader.resolve, reader.baselines)
    else:
        plan = comparison(*asked, Reader(find_environment(env)).resolve)
    execute(plan, out, jobs, scheduler, fresh, reuse)


def _tuned(agents: str | None, values: dict[str, list[Any]]) -> list[Any]:
    grids: dict[str, dict[str, Any]] = {name: {} for name in comma_list(agents or "")}
    for key, listed in values.items():
        agent, _, parameter = key.rpartition(".")
        if agent not in grids:
            raise wrong("--tune", key, "AGENT.KEY, for one of --agents")
        grids[agent][parameter] = listed
    return [{"name": name, "tune": grid} if grid else name for name, grid in grids.items()]
