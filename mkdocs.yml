# Zensical builds the site from the copy of the pages that docs/tools/gather.py makes.
site_name: setlearn-gym
site_description: Gymnasium environments for online learning from partial feedback
docs_dir: build/pages
use_directory_urls: false  # so that site/index.html opens without a server
extra_css: [docs/site.css]

theme:
  font: false
  features: [navigation.tabs, navigation.sections, navigation.footer, content.code.copy]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: teal
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: teal

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: {permalink: true}

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [., agents]
          options:
            docstring_style: google
            docstring_section_style: list
            docstring_options: {returns_named_value: false, returns_multiple_items: false}
            extensions: [docs/tools/doctests.py]
            filters: ["!^_"]
            heading_level: 2
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_root_heading: true
            show_root_full_path: true
            show_source: false

nav:
  - Home: README.md
  - Tutorial: docs/tutorial.md
  - How-to guides:
      - For researchers:
          - docs/guides/benchmark-an-agent.md
          - docs/guides/find-a-worst-case.md
          - docs/guides/write-a-randomized-learner.md
          - docs/guides/distil-a-teacher.md
          - docs/guides/make-a-table.md
          - docs/guides/cleanrl-and-torchrl.md
          - docs/own-problem.md
      - For practitioners:
          - docs/guides/compare-on-your-table.md
          - docs/guides/score-a-rule.md
          - docs/guides/run-a-screener.md
  - Background:
      - docs/related.md
      - docs/regret.md
      - docs/worst-case.md
      - docs/theory-against-rl.md
      - docs/papers.md
      - docs/proofs.md
      - docs/open-problems.md
      - docs/performance.md
  - Reference:
      - Manual:
          - docs/environments.md
          - docs/classes.md
          - docs/agents.md
          - docs/adapters.md
          - docs/studies.md
          - docs/files.md
          - docs/logs.md
          - docs/screener.md
          - docs/glossary.md
      - Python API:
          - docs/reference/environments.md
          - docs/reference/wrappers.md
          - docs/reference/hypotheses.md
          - docs/reference/dimensions.md
          - docs/reference/tables.md
          - docs/reference/core.md
          - docs/reference/agents.md
          - docs/reference/apple-agents.md
          - docs/reference/set-agents.md
          - docs/reference/worst-case.md
          - docs/reference/studies.md
          - docs/reference/evaluation.md
          - docs/reference/screener.md
          - docs/reference/rl.md
          - docs/reference/claims.md
  - Project:
      - docs/architecture.md
      - docs/contributing.md
      - CHANGELOG.md
