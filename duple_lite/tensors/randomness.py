"""Random numbers that are the same on every device.

PyTorch's CPU and CUDA generators give different streams. Hashing a counter instead lets a run
recorded on a GPU be checked on a CPU.
"""

import math

import torch
from torch import Tensor, nn

_GOLDEN, _FIRST, _SECOND = -0x61C8864680B583EB, -0x40A7B892E31B1A47, -0x6B2FB644ECCEEE15


def splitmix64(counter: Tensor) -> Tensor:
    """Output number ``counter`` of the SplitMix64 generator, as a signed integer."""

    def fold(x: Tensor, bits: int) -> Tensor:
        return x ^ ((x >> bits) & ((1 << (64 - bits)) - 1))

    return fold(fold(fold(counter * _GOLDEN, 30) * _FIRST, 27) * _SECOND, 31)


class RandomStream(nn.Module):
    """A seeded stream of random numbers, on the device that the module was moved to."""

    position: Tensor

    def __init__(self, seed: int) -> None:
        super().__init__()
        self.register_buffer("position", splitmix64(torch.tensor(seed + 1)), persistent=False)

    def integers(self, *shape: int) -> Tensor:
        """Uniform 63-bit integers."""
        count = math.prod(shape)
        counter = torch.arange(count, device=self.position.device) + self.position
        self.position.add_(count)
        return (splitmix64(counter) & (2**63 - 1)).view(shape)

    def normal(self, *shape: int) -> Tensor:
        """Standard normal numbers, by the inverse distribution function of 16 random bits."""
        count = math.prod(shape)
        bits = splitmix64(self.integers(-(-count // 4))).view(torch.int16)[:count]
        return ((bits + 0.5) / 2**15).erfinv().view(shape) * math.sqrt(2)
