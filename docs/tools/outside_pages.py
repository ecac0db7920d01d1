"""MkDocs hooks that give a page to the README, and to each other linked file outside docs/."""

import re
from pathlib import Path

from mkdocs.structure.files import File

ROOT = Path(__file__).parents[2]
LANGUAGES = {".py": "python", ".toml": "toml", ".cff": "yaml", "": "text"}
SHOWN = ("examples/*.py", "examples/*.toml", "setlearn_gym/data/*.md", "LICENSE", "CITATION.cff")


def on_files(files, config):
    pages = {"index.md": (ROOT / "README.md").read_text(encoding="utf-8")}
    for path in (path for pattern in SHOWN for path in ROOT.glob(pattern)):
        name, text = path.relative_to(ROOT).as_posix(), path.read_text(encoding="utf-8")
        if path.suffix != ".md":
            text = f"# {name}\n\n````{LANGUAGES[path.suffix]}\n{text}````\n"
        pages[_page(name)] = text
    for name, text in pages.items():
        files.append(File.generated(config, name, content=text))
    return files


def on_page_markdown(markdown, page, **_):
    """Links are written for a clone, in which docs/ is one folder among others."""
    if page.file.src_uri == "index.md":
        return re.sub(r"\]\((?!http|#)([^)#]+)", lambda link: f"]({_page(link[1])}", markdown)
    if "/" in page.file.src_uri:
        return markdown
    return re.sub(r"\]\(\.\./([^)#]+)", lambda link: f"]({_page(link[1])}", markdown)


def _page(name):
    """Where the site has a file of the clone."""
    if name.startswith("docs/"):
        return name.removeprefix("docs/")
    return "index.md" if name == "README.md" else f"{name.removesuffix('.md')}.md"
