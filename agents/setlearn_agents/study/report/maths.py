"""The parts of a label that are set as mathematics in a paper. All other text stays text."""

import re
from functools import lru_cache

# As in Pandoc, so that "$5 to $6" is money.
_SPAN = re.compile(r"\$(?=\S)([^$\n]*[^$\s])\$(?!\d)")
_LETTERS = (
    "alpha beta gamma delta epsilon varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho "
    "sigma tau phi varphi chi psi omega Gamma Delta Theta Lambda Pi Sigma Phi Psi Omega ell infty"
)
_SIGNS = "times cdot pm leq geq neq approx sim to in ast star prime"
_FUNCTIONS = "log ln exp min max sqrt frac hat tilde bar mathrm mathbf mathcal"
_COMMANDS = frozenset(f"{_LETTERS} {_SIGNS} {_FUNCTIONS}".split())
_PLAIN = re.compile(r"[-+=<>/*|!.,:;()\[\]{}^_ A-Za-z0-9]*")


def pieces(label: str) -> list[tuple[str, bool]]:
    r"""Each piece, without its dollar signs if it is mathematics, and whether it is.

    >>> pieces(r"a $\eta=0.1$ for $5 or $\input{x}$")
    [('a ', False), ('\\eta=0.1', True), (' for $5 or $\\input{x}$', False)]
    """
    found = []
    start = 0
    for span in _SPAN.finditer(label):
        if _is_formula(span[1]):
            found += [(label[start : span.start()], False), (span[1], True)]
            start = span.end()
    return [piece for piece in (*found, (label[start:], False)) if piece[0]]


def for_matplotlib(label: str) -> str | None:
    """None if the label has no mathematics."""
    parts = pieces(label)
    if not any(is_maths for _, is_maths in parts):
        return None
    # A backslash before a formula would take its dollar sign for text.
    return "".join(
        f"${text}$" if is_maths else re.sub(r"\\$", "\\\\ ", text).replace("$", r"\$")
        for text, is_maths in parts
    )


@lru_cache(maxsize=1024)
def _is_formula(text: str) -> bool:
    """Only harmless commands, in a form that both LaTeX and Matplotlib set."""
    from matplotlib.mathtext import MathTextParser

    commands = re.findall(r"\\([A-Za-z]+)", text)
    rest = re.sub(r"\\[A-Za-z]+", "", text)
    if len(text) > 200 or "^^" in text or not ({*commands} <= _COMMANDS and _PLAIN.fullmatch(rest)):
        return False
    try:
        MathTextParser("path").parse(f"${text}$")
    except (ValueError, RecursionError):
        return False
    return True
