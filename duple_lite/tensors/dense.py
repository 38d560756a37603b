"""A fully connected layer's product, by the quickest kernel for its size."""

import torch
from torch import Tensor, nn

from duple_lite import devices

ROUND = 64
"""A large number of rows is quickest as a multiple of this."""
LARGE = 1536


def linear(x: Tensor, W: Tensor, b: Tensor | None = None) -> Tensor:
    """``x @ W.T + b``, for x (..., inputs), W (outputs, inputs) and b (outputs,).

    On a CPU a large product runs as a 1 x 1 convolution. That goes to oneDNN, which is about twice
    as quick as MKL on AMD's processors. It compiles a kernel for each shape, hence ``ROUND``.
    """
    rows = x.numel() // W.shape[1]
    if rows < LARGE or rows % ROUND or not devices.prefers_convolution(x):
        return torch.nn.functional.linear(x, W, b)
    pixels = x.reshape(ROUND, -1, 1, W.shape[1]).permute(0, 3, 1, 2)
    products = torch.nn.functional.conv2d(pixels, W.contiguous()[:, :, None, None], b)
    return products.permute(0, 2, 3, 1).reshape(*x.shape[:-1], len(W))


def rounded_up(x: Tensor) -> Tensor:
    """x (rows, inputs), with as many more rows of zeros as make ``linear`` quickest."""
    return torch.nn.functional.pad(x, (0, 0, 0, -len(x) % ROUND)) if len(x) > LARGE else x


class Linear(nn.Linear):
    """``nn.Linear``, by way of ``linear``."""

    def forward(self, x: Tensor) -> Tensor:
        return linear(x, self.weight, self.bias)
