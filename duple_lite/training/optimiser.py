"""Adam whose step costs the same however large the catalogue is."""

from collections.abc import Iterable, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.optim.adam import adam

from duple_lite import devices
from duple_lite.tensors.sparse import totals_by_row


class LazyAdam:
    """Adam that updates only the rows of an embedding that the batch used.

    An embedding says which rows those are by its sparse gradient (``sparse=True``). The result
    is that of ``torch.optim.SparseAdam`` on those (but with ε where ``Adam`` adds it) and of
    ``torch.optim.Adam`` on the rest. Unlike the former, every shape on a GPU is fixed by the
    batch size, so a GPU never waits for the host.
    """

    def __init__(self, parameters: Iterable[Tensor], learning_rate: float) -> None:
        self.parameters = [p for p in parameters if p.requires_grad and p.numel()]
        self.learning_rate = learning_rate
        for p in self.parameters:  # the fused step reads all its tensors in the order of memory
            p.data = p.data.contiguous()
        # For each parameter: itself, Adam's two moments, and zeros in which to add up gradients.
        self.state = [(p.detach(), *p.new_zeros(3, *p.shape)) for p in self.parameters]
        self.steps = [p.new_zeros((), dtype=torch.float32) for p in self.parameters]

    def step(self, loss: Tensor, more: Sequence[tuple[Tensor, Tensor]] = ()) -> None:
        """Take one step down the gradient of ``loss``.

        Each pair of ``more`` is a tensor within the loss, and a gradient to add to its own.
        """
        outputs, slopes = zip((loss, torch.ones_like(loss)), *more, strict=True)
        gradients = torch.autograd.grad(outputs, self.parameters, slopes, allow_unused=True)
        updates, copies = [], []
        for gradient, (*whole, zeros), step in zip(gradients, self.state, self.steps, strict=True):
            if gradient is not None and gradient.is_sparse:
                rows, total = _by_row(gradient, zeros)
                used = [tensor.index_select(0, rows) for tensor in whole]
                updates.append((*used, total, step))
                copies += [(tensor, rows, part) for tensor, part in zip(whole, used, strict=True)]
            elif gradient is not None:
                updates.append((*whole, gradient.contiguous(), step))
        weights, first, second, totals, steps = map(list, zip(*updates, strict=True))
        adam(
            weights, totals, first, second, [], steps,
            fused=True, amsgrad=False, maximize=False, weight_decay=0.0,
            lr=self.learning_rate, beta1=0.9, beta2=0.999, eps=1e-8,
        )  # fmt: skip
        for tensor, rows, part in copies:
            tensor.index_copy_(0, rows, part)  # the copies of a repeated row are equal


def _by_row(gradient: Tensor, zeros: Tensor) -> tuple[Tensor, Tensor]:
    """The rows that a sparse gradient touches, and the whole gradient of each."""
    # PyTorch documents these two as the way to read a sparse tensor without sorting it.
    rows, values = gradient._indices()[0], gradient._values()
    if devices.shapes_may_vary(rows) and (np.diff(rows.numpy()) > 0).all():
        return rows, values.contiguous()
    if found := devices.distinct(rows):
        totals = values.new_zeros(len(found[0]), values.shape[1])
        return found[0], devices.add_rows(totals, found[1], values)
    return rows, totals_by_row(values, rows, zeros)
