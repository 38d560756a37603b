"""The simulation's rules. Those marked ``gpu`` are CUDA's own, so a real card checks them too."""

import threading
from copy import deepcopy

import numpy as np
import pytest
import torch
from torch.utils.benchmark import timer

from duple_lite.tensors.deferred import Rows
from tools.simulated_gpu import PlacementError, simulated_gpu

HOST, INDEX = torch.ones(2), torch.tensor([1, 0])


def assigned(target, key, value):
    target[key] = value
    return target


def gradient(x):
    x.requires_grad_().square().sum().backward()
    return x.grad


def sparse_gradient(x):
    table = torch.nn.Embedding(2, 1, sparse=True).to(x.device)
    return torch.autograd.grad(table(x.long()).sum(), table.weight)[0]


# Each is given two ones on the card.
ON_THE_CARD = {
    "a view": lambda x: x[1:],
    "a copy": deepcopy,
    "one of several results": lambda x: x.sort().indices,
    "a new tensor": lambda x: x.new_tensor([1.0]),
    "another type": lambda x: x.to(torch.float64),
    "a move beside it": lambda x: HOST.to(x),
    "a layer's output": lambda x: torch.nn.Linear(2, 1).to(x.device)(x),
    "a number from the CPU": lambda x: x * HOST[0],
    "an index from the CPU": lambda x: x[INDEX],
    "a copy from the CPU": lambda x: x.copy_(HOST),
    "a slice from the CPU": lambda x: assigned(x, slice(None), HOST),
    "a gradient": gradient,
    "a sparse gradient": lambda x: sparse_gradient(x)._values(),
    "a gradient by torch.func": lambda x: torch.func.grad(lambda y: (y * x).sum())(x),
    "deferred rows": lambda x: torch.exp(Rows(x[:, None], x.long())),
}
ON_THE_CPU = {
    "a move": lambda x: x.cpu(),
    "a move by name": lambda x: x.to("cpu"),
    "a new tensor": lambda x: torch.zeros_like(x, device="cpu"),
    "a copy into it": lambda x: torch.zeros(2).copy_(x),
    "a list of numbers": lambda x: torch.tensor([x[0], x[1]]),
    "another's shape": lambda x: HOST[0].expand_as(x),
    "the gradient of what was moved": lambda x: torch.autograd.grad(
        (y := torch.ones(2, requires_grad=True)).to(x).sum(), y
    )[0],
}
REFUSED = {
    "numpy": lambda x: x.numpy(),
    "an array": np.asarray,
    "a sum": lambda x: x + HOST,
    "a keyword": lambda x: x.add(other=HOST),
    "a list": lambda x: torch.cat([x, HOST]),
    "a number in a list": lambda x: torch.stack([x[0], HOST[0]]),
    "a total on the CPU": lambda x: torch.zeros(()).add_(x[0]),
    "an index into the CPU": lambda x: HOST[x.long()],
    "gather's index": lambda x: x.gather(0, INDEX),
    "scattered values": lambda x: assigned(x, INDEX, HOST),
    "a layer on the CPU": lambda x: torch.nn.Linear(2, 1)(x),
    "the CPU's generator": lambda x: x.normal_(generator=torch.Generator()),
}


@pytest.mark.gpu
@pytest.mark.parametrize("case", ON_THE_CARD)
def test_what_stays_on_the_card(card, case):
    result = ON_THE_CARD[case](torch.ones(2, device=card))
    assert (result.device, result.is_cuda, result.is_cpu) == (torch.device(card), True, False)
    assert HOST.is_cpu


@pytest.mark.gpu
@pytest.mark.parametrize("case", ON_THE_CPU)
def test_what_comes_to_the_cpu(card, case):
    x = torch.ones(2, device=card)
    assert ON_THE_CPU[case](x).is_cpu
    assert x.is_cuda


@pytest.mark.gpu
@pytest.mark.parametrize("case", REFUSED)
def test_what_a_card_refuses_and_the_cpu_allows(card, case):
    REFUSED[case](torch.ones(2))
    with pytest.raises((RuntimeError, TypeError), match=r"(?i)cpu|cuda"):
        REFUSED[case](torch.ones(2, device=card))


@pytest.mark.gpu
def test_a_move_is_a_copy_unless_the_tensor_is_there_already(card):
    array = np.ones(2)
    for moved in (torch.as_tensor(array, device=card), torch.from_numpy(array).to(card)):
        moved.add_(1).cpu().add_(5)
        moved.to(card).add_(1)
        assert (array.tolist(), moved.tolist()) == ([1, 1], [3, 3])


@pytest.mark.gpu
def test_a_card_has_random_numbers_of_its_own(card):
    with torch.random.fork_rng([card]):
        state = torch.manual_seed(1).get_state()
        first, second = (torch.rand(3, device=card).tolist() for _ in range(2))
        assert torch.equal(torch.get_rng_state(), state)
        assert second != first != torch.rand(3).tolist()
        torch.manual_seed(1)
        assert torch.rand(3, device=card).tolist() == first


def test_two_cards_do_not_mix_and_there_is_no_third(simulated):
    first, second = torch.ones(2).cuda(), torch.ones(2, device="cuda:1")
    for mix in (lambda: first + second, lambda: first * second[0], lambda: first[second.long()]):
        with pytest.raises(PlacementError, match="mixes cuda:0 and cuda:1"):
            mix()
    with torch.cuda.device(1):
        assert (first.to("cuda") + second).tolist() == [2, 2]
    with pytest.raises(PlacementError, match="no cuda:2"):
        first.to("cuda:2")


def test_the_simulation_reaches_new_threads_and_leaves_nothing_behind():
    before, found = (dict(vars(torch.cuda)), threading.Thread.start), []
    with simulated_gpu():
        x = torch.ones(2, device="cuda:1")
        thread = threading.Thread(target=lambda: found.append(str((x + 1).device)))
        thread.start()
        thread.join()
    assert found == ["cuda:1"]
    assert x.is_cpu
    assert (vars(torch.cuda), threading.Thread.start) == before


def test_a_build_of_pytorch_with_cuda_is_not_sent_to_a_driver(simulated, monkeypatch):
    """That is pip's default build on Linux. Its optimisers and timers would look for the card."""
    monkeypatch.setattr(torch._C, "_accelerator_getAccelerator", lambda: torch.device("cuda"))
    monkeypatch.setattr(torch.backends.cuda, "is_built", lambda: True)
    x = torch.ones(2, device="cuda", requires_grad=True)
    x.sum().backward()
    torch.optim.Adam([x], 0.5).step()
    assert x.tolist() == pytest.approx([0.5, 0.5])
    assert timer() > 0
