"""Every claim, and `reproduce`, which tests them."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

import pandas as pd
from joblib import Parallel, delayed

from setlearn_agents.claims import (
    apple_agnostic,
    apple_deterministic,
    apple_dimensions,
    apple_realizable,
    sets_agnostic,
    sets_estimates,
    sets_proper,
    sets_realizable,
)
from setlearn_agents.claims.claim import FAILS_AS_PRINTED, Check, Claim, Finding
from setlearn_agents.claims.figures import finding_pictures
from setlearn_agents.claims.lab import Lab
from setlearn_agents.report.sheets import csv_bytes
from setlearn_agents.store.files import make_folder, write_atomically
from setlearn_agents.study.workers import process_count
from setlearn_gym.checks import choice

CLAIMS = {
    claim.name: claim
    for claim in (
        Claim(sets_realizable.sets_theorem_1),
        Claim(sets_realizable.sets_theorem_2),
        Claim(sets_realizable.sets_theorem_3),
        Claim(sets_proper.sets_theorem_4, axes=("blocks and rounds, k = T", "mean regret")),
        Claim(sets_agnostic.sets_theorem_5, FAILS_AS_PRINTED),
        Claim(sets_realizable.sets_proposition_1),
        Claim(sets_estimates.sets_lemma_1),
        Claim(sets_estimates.sets_lemma_2),
        Claim(sets_estimates.sets_lemma_3),
        Claim(sets_proper.sets_lemma_4, axes=("items in a block, n", "total variation")),
        Claim(sets_proper.sets_lemma_5),
        Claim(sets_agnostic.sets_remark_1, FAILS_AS_PRINTED),
        Claim(sets_realizable.sets_repeat),
        Claim(sets_realizable.sets_erm),
        Claim(sets_realizable.sets_appendix_c, axes=("VC dimension, d", "mean regret")),
        Claim(sets_realizable.sets_exp3, axes=("members, N", "mean regret")),
        Claim(apple_dimensions.apple_lemma_8),
        Claim(apple_realizable.apple_theorem_9),
        Claim(apple_realizable.apple_corollary_10, axes=("rounds, T", "mean mistakes")),
        Claim(apple_realizable.apple_lemma_11),
        Claim(apple_deterministic.apple_lemma_12),
        Claim(apple_realizable.apple_lemma_13),
        Claim(apple_realizable.apple_lemma_14),
        Claim(apple_agnostic.apple_theorem_15),
        Claim(apple_agnostic.apple_theorem_16),
        Claim(apple_agnostic.apple_lemma_17),
        Claim(apple_deterministic.apple_theorem_18),
        Claim(apple_deterministic.apple_theorem_19),
        Claim(apple_dimensions.apple_proposition_20, FAILS_AS_PRINTED),
    )
}


def reproduce(
    names: Iterable[str] = (),
    *,
    quick: bool = False,
    out: str | os.PathLike[str] | None = None,
    jobs: int = 1,
    progress: Callable[[int, int], object] = lambda done, total: None,
) -> list[Finding]:
    """Test the claims named, or all. With `out`, write claims.csv, checks.csv and the figures."""
    chosen = [CLAIMS[choice("a claim", name, CLAIMS)] for name in dict.fromkeys(names) or CLAIMS]
    pool = Parallel(
        process_count(jobs) if len(chosen) > 1 else 1, return_as="generator", batch_size=1
    )
    if out is not None:
        make_folder(Path(out))
    findings: list[Finding] = []
    progress(0, len(chosen))
    for finding in pool(delayed(claim.test)(Lab(quick)) for claim in chosen):
        findings.append(finding)
        if out is not None:
            for name, picture in finding_pictures(finding):
                write_atomically(Path(out, name), picture)
        progress(len(findings), len(chosen))
    if out is not None:
        _write_tables(findings, Path(out))
    return findings


def _write_tables(findings: list[Finding], folder: Path) -> None:
    claims = [
        _line(finding, finding.decisive)
        | {
            "verdict": finding.verdict,
            "expected": finding.claim.expected,
            "statement": finding.claim.statement,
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
