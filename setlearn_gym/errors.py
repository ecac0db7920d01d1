"""The errors and warnings that users can act on."""


class InputError(ValueError):
    """An argument, action or file is wrong. The message names it and says what would be right."""


class LimitError(InputError):
    """A request is past one of the sizes in `setlearn_gym.limits`, or a budget of work."""


class TableWarning(UserWarning):
    """A table was read, but something in it deserves a look."""
