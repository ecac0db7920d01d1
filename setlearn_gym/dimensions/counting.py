"""What the number of hypotheses alone says about a dimension."""

from functools import lru_cache


@lru_cache(maxsize=1 << 16)
def leaves(depth: int, width: int) -> int:
    """The leaves of an Apple Littlestone tree, and so the hypotheses that it takes to shatter it.

    Args:
        depth: The number of items after which a path ends.
        width: The number of ones after which a path ends sooner.

    Returns:
        C(depth, <= width), the sum of the binomial coefficients C(depth, k) for k = 0..width.

    Example:
        >>> leaves(4, 2)
        11
    """
    if width >= depth:
        return 1 << depth
    total = 0
    term = 1
    for ones in range(width + 1):
        total += term
        term = term * (depth - ones) // (ones + 1)
    return total


@lru_cache(maxsize=1 << 16)
def depth_limit(members: int, width: int | None) -> int:
    """E_w: the depth of the deepest tree that a given number of hypotheses could shatter.

    Args:
        members: The number of hypotheses.
        width: The width w of the tree, 1 or more; None for a complete tree, as in Littlestone's
            dimension.

    Returns:
        The largest depth whose tree has at most that many leaves, or -1 without hypotheses.

    Example:
        >>> depth_limit(16, 1), depth_limit(16, 2), depth_limit(16, None)
        (15, 5, 4)
    """
    low = members.bit_length() - 1
    if width is None or width > low:
        return low
    high = min(members - 1, width << (members.bit_length() // width + 1))
    while low < high:
        middle = (low + high + 1) // 2
        if leaves(middle, width) <= members:
            low = middle
        else:
            high = middle - 1
    return low
