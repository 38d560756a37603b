"""Merging the rows in which one user rated one item more than once."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy import sparse


def merge_repeats(rows: pd.DataFrame, add: bool = False) -> pd.DataFrame:
    """A row for each pair, in order of user and item: its latest, or with ``add`` their sum."""
    users, items = rows["user"].to_numpy(), rows["item"].to_numpy()
    times = np.nan_to_num(rows["time"].to_numpy(), nan=-np.inf).take if "time" in rows else None
    table = rows.iloc[latest(users, items, times)].reset_index(drop=True)
    if add and len(table):
        sums = sparse.csr_array((rows["rating"].to_numpy(float), (users, items)))
        table["rating"] = sums.data.astype(np.float32)
    return table


def latest(
    users: np.ndarray, items: np.ndarray, times: Callable[[np.ndarray], np.ndarray] | None
) -> np.ndarray | slice:
    """The row of each pair's latest rating, in order of user and item. A tie goes to the last row.

    ``times`` gives the times of some rows, and is asked only about pairs that are repeated.
    """
    pairs = users.astype(np.int64)
    pairs *= int(items.max(initial=0)) + 1
    pairs += items
    if (pairs[1:] > pairs[:-1]).all():
        return slice(None)
    order = _sort(pairs)
    is_last = np.append(pairs[1:] != pairs[:-1], [True])
    repeated = np.flatnonzero(~is_last | np.roll(~is_last, 1))
    rows = order[repeated]
    when = times(rows) if times and len(rows) else rows
    order[repeated] = rows[np.lexsort((rows, when, pairs[repeated]))]
    return order[is_last]


def _sort(keys: np.ndarray) -> np.ndarray:
    """Sort ``keys`` in place, and return the row that each came from."""
    bits = len(keys).bit_length()
    if bits > 31 or int(keys.max()).bit_length() + bits > 63:
        order = keys.argsort()
        keys.sort()
        return order
    # With the row in each key's low bits, ``sort`` does the work of the far slower ``argsort``.
    order = np.arange(len(keys), dtype=np.int32)
    keys <<= bits
    keys |= order
    keys.sort()
    np.bitwise_and(keys, (1 << bits) - 1, out=order, casting="unsafe")
    keys >>= bits
    return order
