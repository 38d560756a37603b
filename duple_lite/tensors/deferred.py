"""Tensors that are not computed until something needs them.

Each class here stands for an ordinary tensor, and turns into it in any PyTorch operation. So code
that knows nothing of them is right. The calls in ``products`` know them, and skip the work.
"""

from collections.abc import Callable
from functools import cached_property, wraps
from typing import Any, cast

from torch import Tensor
from torch.nn.functional import embedding

from duple_lite.tensors.dense import linear
from duple_lite.tensors.sparse import SparseMatrix


class Deferred:
    """Stands for the tensor that ``compute`` gives."""

    def compute(self) -> Tensor:
        raise NotImplementedError

    @cached_property
    def tensor(self) -> Tensor:
        return self.compute()

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or not hasattr(Tensor, name):
            raise AttributeError(name)
        return getattr(self.tensor, name)

    @classmethod
    def __torch_function__(cls, call: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        return call(*computed(args), **{key: computed(x) for key, x in (kwargs or {}).items()})


def computed(value: Any) -> Any:
    """``value`` as an ordinary tensor, or a list or tuple with each of its entries so."""
    if isinstance(value, list | tuple):
        return (list if isinstance(value, list) else tuple)(map(computed, value))
    return value.tensor if isinstance(value, Deferred) else value


def _forwarded(name: str) -> Callable[..., Any]:
    return lambda self, *others: getattr(self.tensor, name)(*computed(others))


_BINARY = ["add", "sub", "mul", "truediv", "matmul", "pow"]
_OTHERS = ["neg", "abs", "lt", "le", "gt", "ge", "eq", "ne", "len", "iter", "getitem"]
for _name in [*_BINARY, *(f"r{each}" for each in _BINARY), *_OTHERS]:
    setattr(Deferred, f"__{_name}__", _forwarded(f"__{_name}__"))


class Rows(Deferred):
    """``table[index]``. A batch repeats its active users and popular items, so this is shorter."""

    def __init__(self, table: Any, index: Tensor) -> None:
        self.table, self.index = table, index

    def compute(self) -> Tensor:
        return rows_of(computed(self.table), self.index)

    @property
    def counts(self) -> Tensor:
        """How often each row of the table is used."""
        return self.index.flatten().bincount(minlength=len(self.table))

    def __getitem__(self, key: Any) -> Any:
        """One column of a batch, as in ``f[:, 0]``, is still rows of the same table."""
        is_column = isinstance(key, tuple) and [*map(type, key)] == [slice, int]
        if is_column and self.index.dim() == 2:
            return Rows(self.table, self.index[key])
        return self.tensor[computed(key)]


def rows_of(table: Any, rows: Tensor | slice) -> Tensor:
    """``table[rows]``, by the kernel that copies whole rows. A deferred table stays deferred."""
    if isinstance(table, Image | Bags):
        part = table.part(rows)
        part.pulled = rows_of(table.pulled, rows)  # worked out once, for the whole table
        return cast(Tensor, part)
    if isinstance(rows, slice):
        return table[rows]
    if table.dim() == 2:
        return embedding(rows, table)
    return table.index_select(0, rows.flatten()).unflatten(0, rows.shape)


def alongside(looked_up: Any, rows: Any) -> Any:
    """The numbers ``rows``, deferred in the same way as the vectors that were ``looked_up``."""
    if not isinstance(looked_up, Rows):
        return rows
    distinct = rows.new_zeros(len(looked_up.table)).index_put_((looked_up.index,), rows)
    return Rows(distinct, looked_up.index)


def once_each[Function: Callable[..., Any]](function: Function) -> Function:
    """Mark a function that treats each row by itself, so that a repeated row is done only once."""

    @wraps(function)
    def on_distinct_rows(*arguments: Any, **keywords: Any) -> Any:
        if keywords:
            return function(*arguments, **keywords)
        tensors = [x for x in arguments if isinstance(x, Tensor | Rows | Image | Bags)]
        index = tensors[0].index if isinstance(tensors[0], Rows) else None
        if index is None or not all(isinstance(x, Rows) and x.index is index for x in tensors):
            return function(*arguments)
        results = function(*(x.table if isinstance(x, Rows) else x for x in arguments))
        if isinstance(results, tuple):
            return tuple(Rows(result, index) for result in results)
        return Rows(results, index)

    return cast(Function, on_distinct_rows)


class LinearMap(Deferred):
    """A tall matrix W (attributes, dim), whose products are left unmultiplied.

    Lengths and angles among the attributes need only G = WᵀW and Wᵀt, which have ``dim`` rows.
    """

    def __init__(self, weight: Tensor) -> None:
        self.tensor = weight

    @cached_property
    def gram(self) -> Tensor:
        return self.tensor.T @ self.tensor

    def times(self, vectors: Tensor) -> Tensor:
        """Wx (..., attributes) for each x of ``vectors`` (..., dim)."""
        return cast(Tensor, Image(self, vectors))

    def times_columns(self, matrices: Tensor) -> Tensor:
        """WV (users, attributes, rank) for each V of ``matrices`` (users, dim, rank)."""
        return cast(Tensor, Image(self, matrices, of_columns=True))


class Image(Deferred):
    """W times ``source``, which holds vectors, or else matrices whose columns are mapped."""

    def __init__(self, W: LinearMap, source: Tensor, of_columns: bool = False) -> None:
        self.W, self.source, self.of_columns = W, computed(source), of_columns

    def compute(self) -> Tensor:
        return self.W.tensor @ self.source if self.of_columns else self.source @ self.W.tensor.T

    def __len__(self) -> int:
        return len(self.source)

    def part(self, rows: Tensor | slice) -> "Image":
        return Image(self.W, rows_of(self.source, rows), self.of_columns)

    @cached_property
    def pulled(self) -> Tensor:
        """Wᵀ times this."""
        if self.of_columns:
            return linear(self.source.mT, self.W.gram).mT
        return linear(self.source, self.W.gram)


class Bags(Deferred):
    """Some rows of a sparse matrix (items, attributes), in the space that W maps into."""

    def __init__(self, W: LinearMap, matrix: SparseMatrix, rows: Tensor | slice) -> None:
        self.W, self.matrix, self.rows = W, matrix, rows

    def compute(self) -> Tensor:
        return self.matrix.dense(self.rows)

    def __len__(self) -> int:
        rows = self.rows
        return len(range(self.matrix.shape[0])[rows] if isinstance(rows, slice) else rows)

    def part(self, rows: Tensor | slice) -> "Bags":
        """Some rows, of bags that hold the whole matrix."""
        return Bags(self.W, self.matrix, rows)

    def square(self) -> "Bags":
        return Bags(self.W, self.matrix.squared, self.rows)

    @cached_property
    def pulled(self) -> Tensor:
        """Wᵀ times this: for each item, a sum of a few rows of W."""
        return self.matrix.times(self.W.tensor, self.rows)
