"""Copy the site's pages into build/pages, laid out as in a clone so that their links hold.

The pages are the README, the changelog and docs/. Each example and licence that they link to
becomes a page too.
"""

import re
import shutil
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = ROOT / "build/pages"
LANGUAGES = {".py": "python", ".toml": "toml", ".cff": "yaml", "": "text"}
LINK = re.compile(r"\]\((?!http|#)([^)#]+)")


def write(path, text):
    target = PAGES / path.relative_to(ROOT)
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_text(text, "utf-8")


def add_page(page):
    def followed(link):
        file = (page.parent / link[1]).resolve()
        if file.suffix in LANGUAGES:
            code = f"````{LANGUAGES[file.suffix]}\n{file.read_text('utf-8')}````"
            write(file.with_name(f"{file.name}.md"), f"# {file.name}\n\n{code}\n")
            return f"{link[0]}.md"
        if file.suffix == ".md" and not (PAGES / file.relative_to(ROOT)).exists():
            write(file, file.read_text("utf-8"))
        return link[0]

    write(page, LINK.sub(followed, page.read_text("utf-8")))


if __name__ == "__main__":
    shutil.rmtree(PAGES, ignore_errors=True)
    shutil.copytree(ROOT / "docs", PAGES / "docs", ignore=shutil.ignore_patterns("tools"))
    for page in (ROOT / "README.md", ROOT / "CHANGELOG.md", *ROOT.glob("docs/**/*.md")):
        add_page(page)
