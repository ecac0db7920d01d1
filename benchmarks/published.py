"""The tables that publish.py writes, each as lines of cells. They also report their targets."""

import sys
import time
from functools import cache

import numpy as np
import torch
from scipy.stats import gmean

from cells import Results, cell, mean_cell, study
from harness import ROOT, report
from setlearn_agents.output.figures import figure
from setlearn_agents.study.report.statistics import estimate
from tables import HELD_OUT, SEEN, SIX

# The settings of the set agents were chosen on other seeds of these four.
NAMED = {
    "phishing": {"ppo": 0, "reinforce": 10, "pretrained": -40, "occupancy": -40},
    "credit": {"reinforce": 5, "pretrained": 0, "occupancy": 0},
    "ames": {"ppo": -50, "reinforce": -90, "pretrained": -195, "occupancy": -195},
    "recid": {"reinforce": 5, "pretrained": -5, "occupancy": -5},
}
# The mean mistakes of adaptive-logistic in release 0.2, on the seeds of apple-tables.toml.
RELEASED = {
    **dict(zip(SIX, (913, 623, 336, 118, 503, 31), strict=True)),
    **dict(zip(SEEN, (614, 194, 244, 309, 198, 414), strict=True)),
    **dict(zip(HELD_OUT, (518, 1673, 55, 1143, 1445, 898), strict=True)),
}
LOGISTIC = ("adaptive-logistic", "optimistic-logistic")


def _mean_and_worst(results, agent):
    if agent not in results.rows:
        return ["n/a", "n/a"]
    return [cell(results.mean(agent)), cell(results.worst(agent))]


def _short(rows):
    """Each row is a title, and its agents for apples and for sets."""
    apples, sets = study("short").values()
    return [
        [
            "Regret at T = 50",
            "Apples, mean",
            "Apples, worst found",
            "Sets, mean",
            "Sets, worst found",
        ],
        *(
            [title, *_mean_and_worst(apples, agents[0]), *_mean_and_worst(sets, agents[-1])]
            for title, *agents in rows
        ),
    ]


def headline():
    found = study("headline")
    titles = {"itemwise": "PPO, trained beforehand", "shielded": "that PPO, in the coin shield"}
    columns = ["Realizable", "Noisy", "Worst found, realizable", "Worst found", "Proved bound"]
    lines = [["Regret at T = 50", "Agent", *columns]]
    for problem, agents in (
        ("apples", ("version-space", "exp4at", "itemwise", "shielded", "auto")),
        ("sets", ("min-consistent", "april", "itemwise", "auto")),
    ):
        plain, noisy = found[problem], found[f"noisy {problem}"]
        realizable = found[f"realizable {problem}"]
        for place, agent in enumerate(agents):
            means = [cell(each.mean(agent)) for each in (plain, noisy)]
            finds = [cell(each.worst(agent)) for each in (realizable, plain)]
            bound = plain.rows[agent].bound
            proved = "" if bound is None else f"{bound:.3g}"
            if bound is not None and noisy.rows[agent].bound is None:
                proved += " if realizable"
            first = "" if place else problem.capitalize()
            lines.append([first, titles.get(agent, f"`{agent}`"), *means, *finds, proved])
        if bracket := realizable.section.worst.bracket:
            lines.append(["", "the best possible", "", "", figure.outwards(*bracket), "", ""])
    return lines


def auto_apples():
    found = [results for results in study("learners").values() if "balanced" in results.rows]
    for results, most in zip(found, (16, 22, 33), strict=True):
        report("auto on 16 thresholds", results.mean("auto").mean, at_most=most)
        report("balanced on 16 thresholds", results.mean("balanced").mean, at_most=55)
    report("balanced: worst found", found[0].worst("balanced").mean, at_most=76)
    lines = [["16 thresholds", "No noise", "`noise=0.1`", "`noise=0.3`", "Worst found", "Bound"]]
    for agent in ("auto", "posterior", "balanced", "exp4at", "version-space"):
        bound = found[1].rows[agent].bound
        means = [mean_cell(results, agent) for results in found]
        proved = "" if bound is None else f"{bound:.1f}"
        lines.append([f"`{agent}`", *means, cell(found[0].worst(agent)), proved])
    return lines


def auto_sets():
    rivals = ("min-consistent", "april", "census", "occupancy")
    agents = ("auto", *rivals, "thinned-hedge")
    lines = [["Sets", *(f"`{agent}`" for agent in agents)]]
    for task, results in study("learners").items():
        if "census" in results.rows:
            behind = results.difference("auto", min(rivals, key=results.mean))
            report(f"{task}: auto over the best", behind.mean, at_most=6)
            lines.append([task, *(mean_cell(results, agent) for agent in agents)])
    return lines


def short():
    apples, sets = study("short").values()
    for agent in ("bayes", "itemwise"):
        guarded = f"guarded {agent}"
        report(f"{guarded}: over its own", apples.difference(guarded, agent).mean, at_most=0.1)
        report(f"{guarded}: worst found", apples.worst(guarded).mean, at_most=11)
        shielded = f"shielded {agent}"
        report(f"{shielded}: over its own", apples.difference(shielded, agent).mean, at_most=0.15)
        report(f"{shielded}: worst found, low end", apples.worst(shielded).low, at_most=8.93)
    for results in (apples, sets):
        ratio = results.mean("itemwise").mean / results.mean("bayes").mean
        report("itemwise / bayes", ratio, at_most=1.1)
    return _short(
        [
            ("`bayes`", "bayes"),
            ("`bayes`, guarded", "guarded bayes"),
            ("`bayes`, in the coin shield", "shielded bayes"),
            ("`version-space`; `min-consistent`", "version-space", "min-consistent"),
            ("`exp4at`; `april`", "exp4at", "april"),
            ("`ppo`, online", "ppo"),
            ("`itemwise`", "itemwise"),
            ("`itemwise`, guarded", "guarded itemwise"),
            ("`itemwise`, in the coin shield", "shielded itemwise"),
            ("`always-1`; `everything`", "always-1", "everything"),
        ]
    )


def searched():
    apples, trainings = study("short")["apples"], [f"searched {seed}" for seed in range(3)]
    for what, measure, most in (("mean", apples.mean, 2.3), ("worst found", apples.worst, 16)):
        median = np.median([measure(agent).mean for agent in trainings])
        report(f"trained against the search: the median {what}", median, at_most=most)
    rows = {f"against the search, seed {seed}": agent for seed, agent in enumerate(trainings)}
    rows |= {"the mean of those three": "searched", "on random streams, three seeds": "itemwise"}
    return [
        ["Trained", "Mean", "Worst found", "Mean, less that of `bayes`"],
        *(
            [title, *_mean_and_worst(apples, agent), cell(apples.difference(agent, "bayes"))]
            for title, agent in rows.items()
        ),
    ]


def guards():
    found = study("guards")
    thresholds, guarded = found["16 thresholds"], "guarded version-space"
    report(f"{guarded}: mean", thresholds.mean(guarded).mean, at_most=20)
    bound = thresholds.rows[guarded].bound
    report(f"{guarded}: worst found", thresholds.worst(guarded).mean, at_most=bound)
    for name in ("phishing", "breast-cancer", "credit"):
        apples, guarded = found[name], "guarded adaptive-logistic"
        report(f"{name}, {guarded}: mean", apples.mean(guarded).mean, at_most=0)
        bound = apples.rows[guarded].bound
        report(f"{name}, {guarded}: worst found", apples.worst(guarded).mean, at_most=bound)
        cost = found[f"sets on {name}"].difference("guarded pretrained", "pretrained")
        report(f"{name}, guarded pretrained: over its own", cost.mean, at_most=3)
    worst = found["scattered blocks"].worst("guarded pretrained").mean
    report("scattered blocks, guarded pretrained: worst found", worst, at_most=130)
    for name, most in (("scattered blocks", 90), ("an empty target", 5)):
        mean = found[name].mean("guarded pretrained").mean
        report(f"{name}, guarded pretrained: mean", mean, at_most=most)

    lines = [["Task", "Agent", "Mean", "Worst found"]]
    for task, results in found.items():
        if results.section.worst:
            for place, agent in enumerate(sorted(results.rows, key=results.worst)):
                title = f"`{agent.split()[-1]}`" + ", guarded" * agent.startswith("guarded")
                lines.append(["" if place else task, title, *_mean_and_worst(results, agent)])
    return lines


def long():
    apples, sets = study("long").values()
    for agent in ("ppo", "a2c", "dqn"):
        report(f"apples: {agent}", apples.mean(agent).mean, at_most=apples.mean("random").mean / 4)
    rows = [("bayes",), ("version-space", "min-consistent"), ("exp4at", "april")]
    rows += [(agent,) for agent in ("ppo", "a2c", "dqn", "reinforce", "pretrained", "occupancy")]
    rows += [("census",), ("always-1", "everything")]
    return [
        ["Mean regret at T = 2,000", "Apples", "Sets"],
        *(
            ["; ".join(f"`{a}`" for a in row), mean_cell(apples, row[0]), mean_cell(sets, row[-1])]
            for row in rows
        ),
    ]


def _over_tables(named, agent, less=None):
    """The mean over the four named tables or the ten others, seed by seed."""
    group = [found for name, found in study("set-tables").items() if (name in NAMED) == named]
    regrets = [each.regrets(agent) - (each.regrets(less) if less else 0) for each in group]
    return estimate([np.mean(regrets, axis=0)])


def set_tables():
    found = study("set-tables")
    for name, targets in NAMED.items():
        for agent, most in targets.items():
            report(f"{name}: {agent}", found[name].mean(agent).mean, at_most=most)
    agents = ("min-consistent", "april", "ppo", "a2c", "dqn", "reinforce", "pretrained")
    agents += ("fixed action", "occupancy", "census", "everything")
    return [
        ["Mean regret at T = 1,000", *NAMED, "Ten unseen tables"],
        *(
            [
                "`pretrained`, with a fixed action" if " " in agent else f"`{agent}`",
                *(mean_cell(found[name], agent) for name in NAMED),
                cell(_over_tables(False, agent)),
            ]
            for agent in agents
        ),
    ]


def leads():
    for named, rival, least in ((True, "fixed action", 8), (False, "census", 0)):
        report(
            f"pretrained's lead over {rival}", _over_tables(named, rival, "pretrained").mean, least
        )
    rivals = {"its fixed action": "fixed action", "`census`": "census", "`occupancy`": "occupancy"}
    return [
        ["The lead of `pretrained` over", "Four named tables", "Ten unseen tables"],
        *(
            [title, *(cell(_over_tables(named, rival, "pretrained")) for named in (True, False))]
            for title, rival in rivals.items()
        ),
    ]


def _by_environment(name, agents):
    return [
        ["Task", "T", *(agent if " " in agent else f"`{agent}`" for agent in agents)],
        *(
            [
                task,
                f"{results.section.environment.arguments['horizon']:,}",
                *(mean_cell(results, agent) for agent in agents),
            ]
            for task, results in study(name).items()
        ),
    ]


def set_agents():
    return _by_environment("set-agents", ("everything", "min-consistent", "april", "census"))


def users():
    for task, results in list(study("users").items())[:3]:
        ratio = results.mean("mixture").mean / results.mean("per-user").mean
        report(f"{task}: mixture / per-user", ratio, at_most=0.4)
    return _by_environment("users", ("everything", "per-user", "one component", "mixture"))


def _least(results, *agents):
    return min(agents, key=results.loss)


def apple_tables():
    found, agents = study("apple-tables"), (*LOGISTIC, "greedy", "squarecb", "epsilon")
    ratios = [found[name].loss(LOGISTIC[0]).mean / old for name, old in RELEASED.items()]
    report("adaptive-logistic / release 0.2, geometric mean", gmean(ratios), at_most=1.03)
    titles = [*(f"`{agent}`" for agent in agents[:3]), "VW `--squarecb`", "VW `--epsilon 0.05`"]
    lines = [["Table", *titles, "the better constant"]]
    for name in (*RELEASED, "spam7, sorted by label"):
        results = found[name]
        row = (*agents, _least(results, "always-0", "always-1"))
        lines.append([name, *(cell(results.loss(agent), results.is_best(agent)) for agent in row)])
    return lines


def apple_ratios():
    def ratios(names, agent, *rivals):
        found = [study("apple-tables")[name] for name in names]
        return [each.loss(agent).mean / each.loss(_least(each, *rivals)).mean for each in found]

    adaptive, optimistic = LOGISTIC
    rows = {
        f"`{adaptive}` to `{optimistic}`": (gmean, adaptive, optimistic),
        "the same, on the worst table": (max, adaptive, optimistic),
        f"`{adaptive}` to the better VW on each table": (gmean, adaptive, "squarecb", "epsilon"),
        f"`{optimistic}` to the same": (gmean, optimistic, "squarecb", "epsilon"),
    }
    return [
        [
            "Geometric mean of the mistakes, as a ratio",
            "The first six",
            "The next six",
            "The last six",
        ],
        *(
            [title, *(f"{summed(ratios(names, *agents)):.2f}" for names in (SIX, SEEN, HELD_OUT))]
            for title, (summed, *agents) in rows.items()
        ),
    ]


def lending():
    found = list(study("lending").values())
    for results, most in zip(found, (385_000, 400_000), strict=True):
        report("money lost by adaptive-logistic", results.loss(LOGISTIC[0]).mean, at_most=most)
    rows = {f"`{agent}`": agent for agent in (*LOGISTIC, "greedy")}
    rows["`greedy`, with scikit-learn's `LogisticRegression`"] = "scikit-learn"
    rows |= {"Vowpal Wabbit": "Vowpal Wabbit", "refuse all": "always-0", "accept all": "always-1"}
    return [
        ["Money lost", "No delay", "`delay=200`"],
        *(
            [title, *(cell(each.loss(agent), each.is_best(agent)) for each in found)]
            for title, agent in rows.items()
        ),
        ["the best fixed rule on one column", *(f"{each.best_score:,.0f}" for each in found)],
    ]


@cache
def _students():
    sys.path.append(str(ROOT / "examples"))
    import distillation

    torch.set_num_threads(1)
    students = {}
    for name, (teacher, tasks) in distillation.LESSONS.items():
        start = time.process_time()
        students[name] = distillation.distil(teacher, tasks, 20_000, 3000)
        minutes = (time.process_time() - start) / 60
        report(f"{name}: minutes of recording and training", minutes, at_most=3)
    return distillation, students


def distilled():
    example, students = _students()
    own = [Results(each.sections[0]) for each in example.in_distribution(students, 1000)]
    report("the student of bayes", own[0].mean("bayes student").mean, at_most=2.35)
    worst = Results(example.worst_cases(students, 1000, 2000).sections[0])
    columns = ["On its tasks", "Its teacher there", "The difference", "Worst found on thresholds"]
    lines = [["Student", *columns, "In the coin shield: mean", "and worst found"]]
    for results, (name, (teacher, _)) in zip(own, example.LESSONS.items(), strict=True):
        shielded = f"{name}, shielded"
        figures = [results.mean(name), results.mean(teacher), results.difference(name, teacher)]
        figures += [worst.worst(name), worst.mean(shielded), worst.worst(shielded)]
        lines.append([f"of `{teacher}`", *map(cell, figures)])
    return lines


def shifted():
    example, students = _students()
    agents = [*students, "posterior", "version-space"]
    titles = ["Student of `bayes`", "Student of `posterior`", "`posterior`", "`version-space`"]
    lines = [["Class", "Noise", *titles, "The better constant"]]
    for section in example.out_of_distribution(students, 1000).sections:
        results = Results(section)
        name, noise = section.environment.swept.values()
        constant = _least(results, "always-0", "always-1")
        cells = [mean_cell(results, agent) for agent in (*agents, constant)]
        lines.append([f"`{name}`", f"{noise:g}", *cells])
    return lines
