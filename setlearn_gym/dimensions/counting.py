"""What the number of members alone says about a dimension."""

from functools import lru_cache


@lru_cache(maxsize=1 << 16)
def leaves(depth: int, width: int) -> int:
    """C(depth, <= width): the leaves of an apple tree, and so the members that shatter it.

    >>> leaves(4, 2)
    11
    """
    if width >= depth:
        return 1 << depth
    total, term = 0, 1
    for ones in range(width + 1):
        total += term
        term = term * (depth - ones) // (ones + 1)
    return total


@lru_cache(maxsize=1 << 16)
def depth_limit(members: int, width: int | None) -> int:
    """E_w(members): the deepest tree of this width that so many members could shatter.

    Without a width it is floor(log2 members); without members, -1.

    >>> depth_limit(16, 1), depth_limit(16, 2), depth_limit(16, None)
    (15, 5, 4)
    """
    low = members.bit_length() - 1
    if width is None or width > low:
        return low
    high = min(members - 1, width << (members.bit_length() // width + 1))
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if leaves(middle, width) <= members else (low, middle - 1)
    return low
