"""The errors and warnings that users can act on."""


class InputError(ValueError):
    """An argument, action or file is wrong. The message names it and says what would be right."""


class LimitError(InputError):
    """A request is past one of the sizes in `setlearn_gym.limits`, or past a budget of work."""


class TableWarning(UserWarning):
    """A table was read, but a part of it could not be used and is left out."""


class MissingExtraError(InputError, ImportError):
    """An optional part of the package is not installed."""

    @classmethod
    def of(cls, extra: str, needed_by: str) -> "MissingExtraError":
        return cls(
            f"{needed_by} needs the {extra} extra, setlearn-gym[{extra}]; "
            f'in a clone of the project, run: pip install ".[{extra}]"'
        )
