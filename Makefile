PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint docs bench

# Each table has the mean and the worst case found. The searches are shorter than by default.
demo: .venv/installed
	$(BIN)/setlearn compare AppleTasting-v0 --n-items 16 --horizon 50 --seeds 30 --jobs 2 \
		--agents auto,bayes,version-space,exp4at --worst realizable --worst-episodes 200 --guard --out results/apples
	$(BIN)/setlearn compare PrecisionRecallSet-v0 --n-items 16 --horizon 50 --seeds 30 --jobs 2 \
		--agents auto,bayes,min-consistent,april,pretrained,ppo --worst realizable --worst-episodes 40 --out results/sets
	$(BIN)/setlearn compare AppleTasting-v0 --data phishing --horizon 400 --seeds 6 --jobs 2 \
		--agents auto,exp4at,greedy,ppo --worst any --worst-episodes 30 --out results/phishing

# With threads of its own in each of the two processes, torch is several times slower.
test: .venv/installed
	OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist worksteal

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/installed
	$(BIN)/pip install --quiet -e ".[docs]"
	$(BIN)/python docs/tools/gather.py
	$(BIN)/zensical build --strict --clean

bench: .venv/installed
	$(BIN)/pip install --quiet -e ".[bench]"
	for name in inputs publish learners worst intervals training pretraining steps scale dimensions vowpal \
			lending screening old_rule evaluation text large_table extensions studies batches; do \
		echo "== $$name"; $(BIN)/python benchmarks/$$name.py || exit 1; done

# torch goes first, so that Stable-Baselines3 does not pick another. A CPU build in .venv is kept.
.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet torch==2.13.0
	$(BIN)/pip install --quiet -e ".[rl,dask,dev]"
	touch $@
