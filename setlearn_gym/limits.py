"""The sizes past which the library refuses, before it allocates."""

import math

from setlearn_gym.errors import LimitError

MAX_ITEMS = 10_000_000
MAX_HORIZON = 10_000_000
MAX_MEMBERS = 5_000_000  # hypotheses, for whatever keeps one number for each
MAX_CELLS = 200_000_000  # hypotheses x items of a listed class
MAX_BATCH_CELLS = 50_000_000  # sub-environments x items, and x rounds where each is kept
MAX_BATCH_NUMBERS = 100_000_000  # sub-environments x the numbers in an observation or an action
MAX_HISTORY_NUMBERS = 200_000_000  # the same under FeedbackHistory, with three flags an item
MAX_BATCH_OBJECTS = 5_000_000  # sub-environments, where each has a Python object of its own
MAX_FRAME_BYTES = 2_000_000_000  # sub-environments x the bytes in a rendered frame
MAX_SPARSITY = 10_000  # K in sparse:K and cosparse:K
MAX_TABLE_CELLS = 60_000_000  # rows x columns
MAX_FEATURES = 5_000  # after text columns have become one-hot
MAX_BOX_STUMPS = 3_500  # boxes score every pair of stumps
MAX_COST_SPAN = 1e15  # an episode's largest total cost over the least cost; a float has 16 digits
MAX_WEIGHT_SPAN = 1e12  # the sum of the items' weights over the least
MAX_USERS = 1_000_000
MAX_USER_CELLS = 100_000_000  # users x items
MAX_LABELS = 100  # of a feedback graph, whose independence number is found exactly
MAX_WORKBOOK_BYTES = 200_000_000
MAX_UNPACKED_BYTES = 2_000_000_000  # of any file, once it is unpacked


def format_count(count: int) -> str:
    """A count for a message, however large.

    >>> format_count(20101), format_count(2**100_000)
    ('20,101', 'about 10^30103')
    """
    if count < 10**18:
        return f"{count:,}"
    return f"about 10^{math.log10(count):.0f}"


def check_limit(count: int, limit: int, what: str, advice: str = "") -> None:
    """Refuse a `count` of `what` that is past `limit`."""
    if count > limit:
        message = f"{what} is {format_count(count)}, past the limit of {limit:,}"
        raise LimitError(f"{message}; {advice}" if advice else message)
