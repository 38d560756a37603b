import pytest
import torch
from scipy import stats

from duple_lite.tensors.randomness import RandomStream, splitmix64


def unsigned(tensor):
    return [value % 2**64 for value in tensor.tolist()]


def test_splitmix64_gives_the_reference_outputs_for_seed_0():
    expected = [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4, 0x06C45D188009454F, 0xF88BB8A8724C81EC]
    assert unsigned(splitmix64(torch.arange(1, 5))) == expected


def test_splitmix64_wraps_as_unsigned_arithmetic_does():
    def reference(counter):
        z = counter * 0x9E3779B97F4A7C15 % 2**64
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
        return z ^ z >> 31

    counters = [0, -1, 2**63 - 1, -(2**63), 2**32, 123456789012345]
    assert unsigned(splitmix64(torch.tensor(counters))) == list(map(reference, counters))


def test_a_stream_goes_on_from_where_it_stopped():
    stream = RandomStream(3)
    parts = torch.cat([stream.integers(2, 3).ravel(), stream.integers(4)])
    assert torch.equal(parts, RandomStream(3).integers(10))


def test_neighbouring_seeds_share_no_numbers():
    assert len(torch.cat([RandomStream(seed).integers(1000) for seed in range(5)]).unique()) == 5000


def test_the_distributions():
    stream = RandomStream(0)
    assert stats.kstest(stream.integers(20_000).double() / 2**63, "uniform").pvalue > 1e-3
    normal = stream.normal(6667, 3)
    assert normal.isfinite().all()
    assert stats.kstest(normal.ravel(), "norm").pvalue > 1e-3
    assert torch.corrcoef(normal.T).numpy() == pytest.approx(torch.eye(3).numpy(), abs=0.05)
