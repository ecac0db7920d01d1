"""Run the study files here, and write their tables into the README and the docs.

A table stands under a line `<!-- table: NAME -->`, and NAME is a function of published.py. Name
some to write only those. The studies are kept in results/, and resume. Run inputs.py first.
"""

import re
import sys

import published
from harness import ROOT

TABLE = re.compile(r"<!-- table: (\w+) -->\n\n(?:\|.*\n)*")


def markdown(lines):
    header, *rows = lines
    figures = [
        all(re.match(r"[*−+\d]|n/a|$", row[i]) for row in rows) for i in range(1, len(header))
    ]
    rule = "|---|" + "".join("--:|" if right else "---|" for right in figures)
    head, *body = (f"| {' | '.join(line)} |" for line in lines)
    return "\n".join([head, rule, *body, ""])


def rewritten(match):
    if sys.argv[1:] and match[1] not in sys.argv[1:]:
        return match[0]
    return f"<!-- table: {match[1]} -->\n\n{markdown(getattr(published, match[1])())}"


if __name__ == "__main__":
    for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))):
        page.write_text(TABLE.sub(rewritten, page.read_text("utf-8")), "utf-8")
