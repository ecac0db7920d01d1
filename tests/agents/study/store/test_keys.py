"""With `reuse`, a stored run is served exactly when the code and weights are the same."""

import functools
import importlib
import os
import pickle
import subprocess
import sys
from pathlib import Path

import gymnasium as gym
import pytest
from gymnasium.wrappers import TransformObservation

from processes import stored
from setlearn_agents import EXP4AT, AppleAgent, FunctionAgent, compare
from setlearn_agents.algorithms.sets import pretrained
from setlearn_agents.study import Study, agent_spec
from setlearn_agents.study.agent_spec import AgentSpec
from setlearn_agents.study.comparison import comparison
from setlearn_agents.study.packing import pack
from setlearn_agents.study.store.fingerprint import Fingerprint
from setlearn_gym import APPLES, make_class

HEAD = "import functools, pathlib\nfrom setlearn_agents import *\n"
MINE = "class Mine(AppleAgent):\n  def decide(self, item): return {}\n"
LEARNER = """from setlearn_agents import Learner
class Mine(Learner):
  max_false_negatives = 0
  def reset(self, *_): pass
  def predict(self, item): return ACCEPT
  def update(self, *_): pass
def agent(): return Conversion(Mine())
"""
PLAIN = "agent = Mine\n"
# Each accepts if ACCEPT, which the module `helper` and the file `weights` hold too.
WAYS = {
    "method": MINE.format("ACCEPT") + PLAIN,
    "global": "X = [ACCEPT]\n" + MINE.format("X[0]") + PLAIN,
    "attribute": MINE.format("self.x") + "  x = ACCEPT\n" + PLAIN,
    "annotated": MINE.format("self.x") + "  x: bool = ACCEPT\n" + PLAIN,
    "dataclass": "import dataclasses\n@dataclasses.dataclass\n"
    + MINE.format("self.x")
    + "  x: bool | None = ACCEPT\n"
    + PLAIN,
    "named tuple": "import typing\nclass X(typing.NamedTuple):\n  x: bool = ACCEPT\n"
    + MINE.format("X().x")
    + PLAIN,
    "decorated": "class Keep:\n  def __init__(self, f): functools.update_wrapper(self, f)\n"
    + MINE.format("self.f.__wrapped__()")
    + "  @Keep\n  def f() -> bool: return ACCEPT\n"
    + PLAIN,
    "property": MINE.format("self.x") + "  x = property(lambda self: ACCEPT)\n" + PLAIN,
    "base": MINE.format("ACCEPT") + "class agent(Mine): pass\n",
    "partial": MINE.format("ACCEPT") + "agent = functools.partial(Mine)\n",
    "inside ours": LEARNER,
    "closure": "def make(x): return lambda: FunctionAgent(lambda o: x)\nagent = make(ACCEPT)\n",
    "default": "def f(o, x=ACCEPT): return x\nagent = functools.partial(FunctionAgent, f)\n",
    "cached": "@functools.cache\ndef f(): return ACCEPT\n" + MINE.format("f()") + PLAIN,
    "module": "import helper\n" + MINE.format("helper.accept()") + PLAIN,
    "imported": "from helper import accept\n" + MINE.format("accept()") + PLAIN,
    "late import": "def f():\n  import helper\n  return helper.accept()\n"
    + MINE.format("f()")
    + PLAIN,
    "file at import": "X = open('weights').read()\n" + MINE.format("X == 'True'") + PLAIN,
    "file in play": MINE.format("pathlib.Path('weights').read_text() == 'True'") + PLAIN,
    "cached file": "@functools.cache\ndef f(): return pathlib.Path('weights').read_text()\n"
    + MINE.format("f() == 'True'")
    + PLAIN,
    "file in a thread": "from concurrent.futures import ThreadPoolExecutor as Pool\n"
    + MINE.format("Pool(1).submit(pathlib.Path('weights').read_text).result() == 'True'")
    + PLAIN,
    "size of a file": MINE.format("pathlib.Path('weights').stat().st_size == 4") + PLAIN,
}


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(Study, "save", lambda *_: None)


def unload():
    for name in ("mine", "helper"):
        sys.modules.pop(name, None)
    importlib.invalidate_caches()


def write(way, accept):
    Path("mine.py").write_text(HEAD + WAYS[way].replace("ACCEPT", str(accept)))
    Path("helper.py").write_text(f"def accept(): return {accept}\n")
    Path("weights").write_text(str(accept))


def accepts(agent="mine:agent", **more):
    """No apple is good, so the regret counts the accepts."""
    study = compare(APPLES, {"it": agent}, 2, out="out", reuse=True, target=[], horizon=1, **more)
    assert not study.failures, study
    return study.runs["regret"][:2].tolist() == [1, 1]


def stamps():
    return {path.name: path.stat().st_mtime_ns for path in stored("out")}


@pytest.mark.parametrize("way", WAYS)
def test_an_edit_plays_again_and_nothing_else_does(way):
    write(way, True)
    assert accepts()
    before = stamps()
    assert accepts()
    unload()
    assert (accepts(), stamps()) == (True, before)
    write(way, False)
    unload()
    assert not accepts()


@pytest.mark.parametrize("way", ["inside ours", "annotated", "module", "file in play"])
def test_other_processes_run_the_code_that_is_loaded_here(way):
    write(way, True)
    importlib.import_module("mine")
    write(way, False)
    assert accepts(jobs=2) == (way != "file in play")
    write(way, way == "file in play")
    unload()
    assert accepts(jobs=2) == (way == "file in play")


@pytest.mark.parametrize("way", ["method", "annotated", "dataclass"])
def test_a_look_at_the_annotations_makes_nothing_stale(way):
    write(way, True)
    kind = importlib.import_module("mine").Mine
    before = Fingerprint(kind).text
    kind.__annotations__  # noqa: B018
    assert Fingerprint(kind).text == before


def test_a_dictionary_keeps_the_key_that_release_0_2_gave_it():
    """Up to Python 3.13, this is how a decorator's object holds its function's annotations."""
    assert Fingerprint({"__annotations__": {"item": int}, 1: 2}).text.startswith("46681a7ae64a8ba5")


def test_a_file_in_the_folder_does_not_shadow_a_workers_library(monkeypatch):
    Path("numpy.py").write_text("raise SystemExit")
    monkeypatch.setattr(sys, "path", sys.path[1:])
    assert accepts(FunctionAgent(bool), jobs=2)


def test_an_agent_inside_ours_travels_without_its_module():
    write("inside ours", True)
    packed = pack(AgentSpec.of(importlib.import_module("mine").agent()))
    unload()
    Path("mine.py").unlink()
    assert pickle.loads(packed).build().learner.predict(0)


def test_a_scripts_own_agents_resume_in_another_process():
    Path("script.py").write_text(
        HEAD
        + "import dataclasses, enum, numpy as np\n"
        + "Kind = enum.Enum('Kind', 'a b')\n"
        + "@dataclasses.dataclass\n"
        + MINE.format("item in self.seen or 'x' in {'x', 'y', 'z'} or np.any(Kind.a)")
        + "  seen: set = dataclasses.field(default_factory=lambda: {'p', 'q', 'r'})\n"
        + "agents = {'a': Mine, 'b': Mine(), 'c': FunctionAgent(lambda o: 1)}\n"
        + f"compare('{APPLES}', agents, 1, out='out', reuse=True)"
    )
    found = []
    for seed in ("1", "2"):
        variables = os.environ | {"PYTHONHASHSEED": seed}
        subprocess.run([sys.executable, "script.py"], env=variables, check=True)
        found.append(stamps())
    assert found[0] == found[1]
    assert len(found[0]) == 5


def test_a_file_that_a_users_environment_reads_counts_too(monkeypatch):
    Path("mine.py").write_text(
        "import own_envs\ndef make(): return own_envs.CoinEnv(int(open('period').read()))"
    )
    monkeypatch.setitem(
        gym.registry, "Read-v0", gym.envs.registration.EnvSpec("Read-v0", "mine:make")
    )
    misses = []
    for period in (2, 3):
        Path("period").write_text(str(period))
        study = compare("Read-v0", ["own_envs:Heads"], 1, out="out", reuse=True)
        misses.append(study.runs["misses"][0])
    assert misses == [12 / 2, 12 / 3]


def test_what_its_own_runs_changed_makes_nothing_stale():
    Path("mine.py").write_text(HEAD + "LOG = []\n" + MINE.format("LOG.append(1) is None") + PLAIN)
    assert accepts()
    assert accepts()
    assert len(sys.modules["mine"].LOG) == 2 + 1  # one run is repeated, as a check


def test_a_change_that_no_key_can_see_is_found_and_said_and_spares_other_agents(monkeypatch):
    Path("mine.py").write_text(HEAD + "import os\n" + MINE.format("'ACCEPT' in os.environ") + PLAIN)

    def study(seeds):
        return compare(APPLES, ["mine:agent"], seeds, out="out", reuse=True, target=[], horizon=3)

    study(3)
    before = stamps()
    monkeypatch.setenv("ACCEPT", "")
    (remark,) = study(2).remarks
    assert "mine:agent" in remark
    assert "the regret on seed 0 was 0 and is now 3" in remark
    untouched = before.items() & stamps().items()
    assert len(untouched) == 6 + 1  # those of the two constant policies, and the third seed's
    assert study(3).runs["regret"][:3].tolist() == [3] * 3


def test_a_saved_model_is_checked_and_built_in_agents_are_not(monkeypatch):
    model = Path(__file__).parents[3] / f"releases/0.2/itemwise-{APPLES}.zip"
    hypotheses, played, real = make_class("sparse:2", 4), [], AgentSpec.play
    monkeypatch.setattr(AgentSpec, "play", lambda *given: played.append(given[0]) or real(*given))
    for _ in range(2):
        played.clear()
        compare(APPLES, [str(model), "exp4at"], 2, out="out", reuse=True, hypotheses=hypotheses)
    assert [spec.name for spec in played] == [str(model)]


def test_the_key_follows_a_built_in_agents_revision_and_weights(monkeypatch):
    class Mine(EXP4AT):
        pass

    def keys():
        return [AgentSpec.of(it).key for it in ("exp4at", EXP4AT(0.1), Mine, "pretrained", "probe")]

    before = keys()
    Path("other.npz").write_bytes(pretrained.SHIPPED.read_bytes() + b" ")
    monkeypatch.setattr(agent_spec, "SHIPPED", Path("other.npz"))
    monkeypatch.setattr(AppleAgent, "revision", 1, raising=False)
    assert [old == new for old, new in zip(before, keys(), strict=True)] == [False] * 4 + [True]


def test_a_built_in_agent_keeps_the_key_that_release_0_1_gave_it():
    plan = comparison(APPLES, [EXP4AT(0.1)], 1, {"target": range(3)})
    assert plan.jobs[0].pairing.key == "cc203bedba393aee7ea1017129ec4539"


def test_what_cannot_be_looked_into_is_run_again_and_here():
    hidden = (number for number in (1, 2))
    agent = FunctionAgent(lambda seen: int(hidden is not None))
    counts = []
    for jobs in (1, 2):
        study = compare(APPLES, [agent], 1, out="out", reuse=True, jobs=jobs)
        counts.append(len(stored("out")))
    assert counts == [3, 4]
    assert "FunctionAgent cannot resume" in study.remarks[0]
    assert "it ran in one process" in study.remarks[1]


def test_fresh_plays_every_run_again(setlearn):
    command = ("compare", APPLES, "--agents", "exp4at", "--seeds", 1, "--out", "out")
    found = []
    for more in ((), ("--fresh",), ()):
        setlearn(*command, *more)
        found.append(stamps())
    assert not found[0].items() & found[1].items()
    assert found[1] == found[2]
    compare(APPLES, ["exp4at"], 1, out="out", fresh=True)
    assert not found[2].items() & stamps().items()


def like_no_grad(method):
    return functools.wraps(method)(lambda *given: method(*given))


class Network:
    def __init__(self, accept):
        self.accept = accept

    @like_no_grad
    def decorated(self, observation):
        return self.accept

    @functools.cache  # noqa: B019
    def cached(self, observation):
        return self.accept


class Decorator:
    """With `__get__`, `inspect` takes it for a routine."""

    def __init__(self, function, accept):
        functools.update_wrapper(self, function)
        self.accept = accept

    def __get__(self, instance, owner):
        return self

    def __call__(self, observation):
        return self.accept


@pytest.mark.parametrize(
    "policy",
    [
        lambda accept: Network(accept).decorated,
        lambda accept: Network(accept).cached,
        lambda accept: Decorator(unload, accept),
    ],
)
def test_two_policies_that_wrap_one_function_have_their_own_runs(policy):
    wrappers = [
        functools.partial(TransformObservation, func=lambda seen: 0, observation_space=None)
    ]
    agents = {str(accept): FunctionAgent(policy(accept), wrappers=wrappers) for accept in (0, 1)}
    summary = compare(APPLES, agents, 2, target=[], horizon=3).summary.set_index("agent")
    assert summary.loc[["0", "1"], "regret"].tolist() == [0, 3]
