"""Studies: run agents on environments over many seeds, and compare their regret."""

from setlearn_agents.study.comparison import compare
from setlearn_agents.study.runner import open_study, run_study
from setlearn_agents.study.study import Study
from setlearn_agents.study.study_file import read_study_file

__all__ = ["Study", "compare", "open_study", "read_study_file", "run_study"]
