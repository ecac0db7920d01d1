"""Tables: rows of features with a 0/1 label. pandas is imported only when one is built."""

from setlearn_gym.data.bundled import BUNDLED, as_table
from setlearn_gym.data.files import read_matrix, read_table
from setlearn_gym.data.table import Table

__all__ = ["BUNDLED", "Table", "as_table", "read_matrix", "read_table"]
