"""What every problem shares. A problem of your own subclasses `Task`, `Game` and `SingleEnv`."""

from setlearn_gym.core.batch import BatchEnv
from setlearn_gym.core.game import Comparators, Game
from setlearn_gym.core.item_game import ItemGame
from setlearn_gym.core.single import SingleEnv
from setlearn_gym.task import ItemTask, Task

__all__ = ["BatchEnv", "Comparators", "Game", "ItemGame", "ItemTask", "SingleEnv", "Task"]
