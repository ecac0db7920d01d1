"""`reproduce`: test claims and their controls, and write down what was found."""

import os
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from pathlib import Path

import pandas as pd

from setlearn_agents.claims.catalogue import CLAIMS
from setlearn_agents.claims.claim import Check, Claim, Finding
from setlearn_agents.claims.figures import finding_pictures
from setlearn_agents.claims.lab import Lab
from setlearn_agents.core.loading import load
from setlearn_agents.output.files import check_outputs, make_folder, write_atomically
from setlearn_agents.output.sheets import csv_bytes
from setlearn_agents.study.workers import answers, process_count
from setlearn_gym import InputError
from setlearn_gym.checks import choice, flag, wrong

_OUTPUTS = {
    "claims.csv": b"claim,check,",
    "checks.csv": b"claim,check,",
    "controls.csv": b"claim,control,",
}


def reproduce(
    names: Iterable[str | Claim] = (),
    *,
    quick: bool = False,
    controls: bool = False,
    out: str | os.PathLike[str] | None = None,
    jobs: int = 1,
    progress: Callable[[int, int], object] = lambda done, total: None,
) -> list[Finding]:
    """Test claims, each of which is a theorem as an experiment, and report what was found.

    Args:
        names: The claims, or just one. Each is a key of `CLAIMS`, a `Claim`, or the `module:name`
            of one. By default it tests all of `CLAIMS`.
        quick: Whether to run each at its small size, with fewer seeds and shorter games.
        controls: Whether to try each claim on its negative controls too, on which it must fail.
        out: A folder for claims.csv, checks.csv, the figures and, with `controls`, controls.csv.
            With None, nothing is written.
        jobs: The number of processes, or -1 for one on each core. Claims of your own always run in
            this process.
        progress: Called with the number of claims tested so far, and their total.

    Returns:
        A `Finding` for each claim, in the order given. A claim that fails raises no error, so look
        at `as_expected`.

    Raises:
        InputError: If a claim is unknown or yields no check, two claims have the same name, or
            `out` holds a CSV file of one of those names that this function did not write.
    """
    chosen = _read(names)
    controls = flag("controls", controls)
    processes = process_count(jobs)
    if out is not None:
        check_outputs(Path(out), _OUTPUTS)
        make_folder(Path(out))
    found: dict[str, Finding] = {}
    progress(0, len(chosen))
    with closing(_findings(chosen, flag("quick", quick), controls, processes)) as each:
        for finding in each:
            found[finding.claim.name] = finding
            for name, picture in finding_pictures(finding) if out is not None else ():
                write_atomically(Path(out or "", name), picture)
            progress(len(found), len(chosen))
    findings = [found[name] for name in chosen]
    if out is not None:
        _write_tables(findings, Path(out), controls)
    return findings


def _read(names: Iterable[str | Claim]) -> dict[str, Claim]:
    chosen: dict[str, Claim] = {}
    for given in [names] if isinstance(names, str | Claim) else names:
        claim: object = given
        if isinstance(given, str):
            if ":" in given:
                claim = load("claim", given)
            else:
                claim = CLAIMS[choice("a claim", given, CLAIMS)]
        if not isinstance(claim, Claim):
            raise wrong("a claim", given, "a name, module:name, or Claim(experiment)")
        if chosen.setdefault(claim.name, claim) != claim:
            raise InputError(f"two claims are called {claim.name}; rename one's experiment")
    return chosen or dict(CLAIMS)


def _findings(
    chosen: dict[str, Claim], quick: bool, controls: bool, processes: int
) -> Generator[Finding, None, None]:
    """Other processes know only our claims, so a user's are tested in this one."""
    sent = [name for name, claim in chosen.items() if claim is CLAIMS.get(name)]
    if processes == 1 or len(sent) == 1:
        sent = []
    calls = [(_checks_of, None, name, quick, controls) for name in sent]
    with closing(answers(calls, processes)) as answered:
        for index, answer in answered:
            yield _finding(chosen[sent[index]], answer.result())
    for name, claim in chosen.items():
        if name not in sent:
            yield _finding(claim, _checks(claim, quick, controls))


def _checks_of(name: str, quick: bool, controls: bool) -> list[list[Check]]:
    return _checks(CLAIMS[name], quick, controls)


def _checks(claim: Claim, quick: bool, controls: bool) -> list[list[Check]]:
    """Of the claim, and then of each control."""
    tried = [claim.test_control(control, quick) for control in claim.controls if controls]
    return [finding.checks for finding in (claim.test(Lab(quick)), *tried)]


def _finding(claim: Claim, checks: list[list[Check]]) -> Finding:
    tried = zip(claim.controls, checks[1:], strict=False)
    return Finding(claim, checks[0], {control.what: Finding(claim, own) for control, own in tried})


def _write_tables(findings: list[Finding], folder: Path, controls: bool) -> None:
    claims = [
        _line(finding, finding.decisive)
        | {
            "verdict": finding.verdict,
            "expected": finding.claim.expected,
            "statement": finding.claim.statement,
            "control": "; ".join(control.what for control in finding.claim.controls) or "none",
        }
        for finding in findings
    ]
    checks = [
        _line(finding, check) | {"as_printed": check.printed, "holds": check.holds}
        for finding in findings
        for check in finding.checks
    ]
    write_atomically(folder / "claims.csv", csv_bytes(pd.DataFrame(claims)))
    write_atomically(folder / "checks.csv", csv_bytes(pd.DataFrame(checks)))
    if controls:
        header, *lines = control_table(findings)
        write_atomically(folder / "controls.csv", csv_bytes(pd.DataFrame(lines, columns=header)))


def control_table(findings: list[Finding]) -> list[list[str]]:
    lines = [["claim", "control", "verdict", "check"]]
    for finding in findings:
        name = finding.claim.name
        tried = finding.controls.items()
        own = [[name, what, found.verdict, found.decisive.what] for what, found in tried]
        lines += own or [[name, "none", "no control", ""]]
    return lines


def _line(finding: Finding, check: Check) -> dict[str, object]:
    return {
        "claim": finding.claim.name,
        "check": check.what,
        "relation": {"<=": "at most", ">=": "at least", "=": "equal to"}[check.side],
        "bound": check.bound,
        "measured": check.measured,
        "low": check.measured - check.margin,
        "high": check.measured + check.margin,
    }
