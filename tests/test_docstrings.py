"""Every public class, function and method has a docstring in Google's form, which names it all.

A method without a docstring has that of the method that it overrides, as in `help()`.
"""

import ast
import importlib
import inspect
import pkgutil
import re
import textwrap
from functools import cached_property
from pathlib import Path
from types import FunctionType

import pytest

MODULES = [
    "setlearn_gym",
    "setlearn_gym.core",
    "setlearn_gym.data",
    "setlearn_gym.dimensions",
    "setlearn_gym.envs",
    "setlearn_gym.hypotheses",
    "setlearn_gym.task",
    "setlearn_gym.wrappers",
    "setlearn_gym.wrappers.vector",
    "setlearn_agents",
    "setlearn_agents.claims",
    "setlearn_agents.datasets",
    "setlearn_agents.evaluation",
    "setlearn_agents.instances",
    "setlearn_agents.rl",
    "setlearn_agents.screener",
    "setlearn_agents.study",
]
EXTRA = ["setlearn_gym.envs.users.game:UserGame", "setlearn_gym.envs.graphs.game:GraphGame"]
METHODS = (FunctionType, classmethod, staticmethod, property, cached_property)


def is_ours(thing):
    return getattr(thing, "__module__", "").startswith("setlearn_")


def exported():
    for module in map(importlib.import_module, MODULES):
        own = [n for n, v in vars(module).items() if getattr(v, "__module__", 0) == module.__name__]
        for name in getattr(module, "__all__", [name for name in own if name[0] != "_"]):
            yield getattr(module, name)
    for module, name in (each.split(":") for each in EXTRA):
        yield getattr(importlib.import_module(module), name)


def public():
    """Each public class, function, method and property, by the place where it is defined."""
    found = {}
    for thing in filter(is_ours, exported()):
        if inspect.isclass(thing) or inspect.isroutine(thing):
            found[f"{thing.__module__}.{thing.__name__}"] = thing
        for owner in filter(is_ours, getattr(thing, "__mro__", ())):
            for name, value in vars(owner).items():
                is_field = name in vars(owner).get("__dataclass_fields__", ())
                if isinstance(value, METHODS) and name[0] != "_" and not is_field:
                    found[f"{owner.__module__}.{owner.__name__}.{name}"] = getattr(owner, name)
    return dict(sorted(found.items()))


def entries(doc, section):
    body = re.search(rf"^{section}:\n((?:    .*\n?|\n)+)", doc, re.MULTILINE)
    return re.findall(r"^    \**([\w.]+):", body[1], re.MULTILINE) if body else []


def raised_in(function):
    tree = ast.parse(textwrap.dedent(inspect.getsource(function)))
    calls = [node.exc for node in ast.walk(tree) if isinstance(node, ast.Raise)]
    names = {ast.unparse(call.func) for call in calls if isinstance(call, ast.Call)}
    return {name for name in names if name.endswith("Error")} - {"NotImplementedError"}


def faults(thing):
    doc = inspect.getdoc(thing) or ""
    is_class = inspect.isclass(thing)
    if not doc or (is_class and (not thing.__doc__ or doc.startswith(f"{thing.__name__}("))):
        return ["no docstring"]
    code = thing.__init__ if is_class else thing
    if is_class and hasattr(thing, "_fields"):
        names, code = list(thing._fields), None
    elif is_ours(code) and (inspect.isfunction(code) or inspect.ismethod(code)):
        names = [name for name in inspect.signature(code).parameters if name != "self"]
    else:  # a property, or a class with the constructor of another library
        return []
    if not (is_class or thing.__doc__) and not is_ours(_documented_by(thing)):
        return []

    described = entries(doc, "Args")
    fields = entries(doc, "Attributes") if is_class else []
    found = [f"{n} is not described" for n in names if n[0] != "_" and n not in described + fields]
    takes_any = code and any(
        each.kind == each.VAR_KEYWORD for each in inspect.signature(code).parameters.values()
    )
    found += [f"{name} is no argument" for name in described if not (name in names or takes_any)]
    if not is_class and names and code.__annotations__.get("return") not in (None, "None"):
        found += [] if re.search(r"^(Returns|Yields):$", doc, re.MULTILINE) else ["no Returns"]
    if code and code.__code__.co_filename != "<string>":  # a dataclass's is generated
        found += [
            f"{name} is not in Raises" for name in raised_in(code) - {*entries(doc, "Raises")}
        ]
    return found


def _documented_by(method):
    """The class from which a method without a docstring takes one."""
    owner = getattr(inspect.getmodule(method), method.__qualname__.split(".")[0])
    inherited = (base for base in owner.__mro__ if method.__name__ in vars(base))
    return next(base for base in inherited if getattr(base, method.__name__).__doc__)


PUBLIC = public()


@pytest.mark.parametrize("name", PUBLIC)
def test_a_public_name_describes_its_arguments_its_result_and_its_errors(name):
    assert faults(PUBLIC[name]) == []


def test_the_reference_has_every_exported_class_and_function():
    pages = (Path(__file__).parents[1] / "docs/reference").glob("*.md")
    text = "".join(page.read_text("utf-8") for page in pages)
    shown = [pkgutil.resolve_name(name) for name in re.findall(r"^::: (.*)", text, re.MULTILINE)]
    code = [each for each in exported() if inspect.isclass(each) or inspect.isfunction(each)]
    assert [each for each in code if each not in shown] == []
