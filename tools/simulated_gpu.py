"""Two simulated CUDA cards, for a machine that has none.

A tensor "on a card" is an ordinary CPU tensor whose storage carries the card's number. It says that
it is on CUDA, so the library takes its GPU branches, and it refuses what CUDA refuses: to meet a
tensor from another device, and to become a NumPy array.

This is no card. It checks placement and values, and not kernels, rounding or speed. Nor does it
look inside a backward pass, record a CUDA graph, or reach other processes.
"""

import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any
from unittest.mock import patch

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

NAME, CARDS = "Simulated GPU", 2
CPU = torch.device("cpu")

_ANSWERS: dict[str, Callable[[torch.device], object]] = {
    "device": lambda device: device,
    "is_cpu": lambda device: device == CPU,
    "is_cuda": lambda device: device != CPU,
}
# These may be given tensors from two devices. Their result stays where the first one is.
_MAY_MIX = {"copy_", "data", "expand_as", "reshape_as", "view_as", "new_tensor"}
_MAY_MIX |= {"_has_compatible_shallow_copy_type"}  # which Module.to calls
_INDEXING = {"__getitem__", "__setitem__", "index_put", "index_put_"}
_IN_PLACE = re.compile(r"[a-z].*_|__i(add|sub|mul|truediv)__")
_RANDOM = re.compile(r"rand.*|dropout.*|normal_?|uniform_|bernoulli_?|multinomial|.*_lowrank")


class PlacementError(RuntimeError):
    """A real card would have refused this."""


@contextmanager
def simulated_gpu() -> Iterator[None]:
    """Give PyTorch the simulated cards, in this thread and in any that start meanwhile."""
    driver, start = _Driver(), threading.Thread.start

    def start_with_cards(thread: threading.Thread) -> None:
        def run(work: Callable[[], None] = thread.run) -> None:
            with _Placement(driver):  # PyTorch keeps its modes by thread
                work()

        thread.run = run  # type: ignore[method-assign]
        start(thread)

    with (
        patch.multiple(torch.cuda, **driver.functions()),
        # Otherwise a build of PyTorch that has CUDA would go looking for the real driver.
        patch.object(torch.accelerator, "current_accelerator", lambda check_available=False: None),
        patch("duple_lite.devices.recorded", lambda work, card: work),
        patch.object(threading.Thread, "start", start_with_cards),
        _Placement(driver),
    ):
        yield


def load_ipython_extension(shell: Any) -> None:
    """Simulate the cards for as long as a notebook's kernel lives."""
    shell.simulated_gpu = simulated_gpu()  # kept, since the simulation ends when it is collected
    shell.simulated_gpu.__enter__()


class _Driver:
    """What ``torch.cuda`` knows: each thread's current card, and each card's random numbers."""

    def __init__(self) -> None:
        self.thread = threading.local()
        self.generators = [torch.Generator().manual_seed(card) for card in range(CARDS)]

    def functions(self) -> dict[str, Any]:
        def generator(device: Any = "cuda") -> torch.Generator:
            return self.generators[self.resolve(device).index]

        return {
            "is_available": lambda: True,
            "device_count": lambda: CARDS,
            "current_device": lambda: self.resolve("cuda").index,
            "device": self.using,
            "get_device_name": lambda device="cuda": f"{NAME} {self.resolve(device).index}",
            "synchronize": lambda device=None: None,
            "is_current_stream_capturing": lambda: False,
            "get_rng_state": lambda device="cuda": generator(device).get_state(),
            "set_rng_state": lambda state, device="cuda": generator(device).set_state(state),
            # As on a real card, a seed gives other numbers than it gives on the CPU.
            "manual_seed": lambda seed: generator().manual_seed(seed ^ 1),
            "manual_seed_all": lambda seed: [g.manual_seed(seed ^ 1) for g in self.generators],
        }

    def resolve(self, name: Any) -> torch.device:
        """The device of that name. Plain ``cuda`` is the current card."""
        device = torch.device("cuda", name) if isinstance(name, int) else torch.device(name)
        if device.type == "cuda" and device.index is None:
            return getattr(self.thread, "card", torch.device("cuda", 0))
        if device.type == "cuda" and device.index >= CARDS:
            raise PlacementError(f"There is no {device}.")
        return device

    @contextmanager
    def using(self, card: Any) -> Iterator[None]:
        before, self.thread.card = self.resolve("cuda"), self.resolve(card)
        try:
            yield
        finally:
            self.thread.card = before

    @contextmanager
    def drawing_on(self, card: torch.device) -> Iterator[None]:
        """Let the card's generator stand in for the CPU's."""
        with torch.random.fork_rng([]):
            torch.set_rng_state(self.generators[card.index].get_state())
            yield
            self.generators[card.index].set_state(torch.get_rng_state())


class _Placement(TorchFunctionMode):
    """Runs each PyTorch call on the CPU, and marks its results with the card they would be on."""

    def __init__(self, driver: _Driver) -> None:
        super().__init__()
        self.driver = driver

    def __torch_function__(self, call: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if not all(issubclass(kind, Tensor) for kind in types):
            return NotImplemented  # a deferred tensor computes itself, and then calls again
        kwargs = dict(kwargs or {})
        name = (call.__self__ if call.__name__ in ("__get__", "__set__") else call).__name__
        if name in _ANSWERS and args and isinstance(args[0], Tensor):
            return _ANSWERS[name](_where(args[0]))
        if name in ("numpy", "__array__") and _where(args[0]) != CPU:
            raise PlacementError(f"NumPy cannot read a tensor on {_where(args[0])}. Use .cpu().")
        if name in ("to", "cpu", "cuda", "type_as"):
            return self._move(name, args[0], args[1:], kwargs)
        if call is torch.autograd.grad:
            gradients = call(*args, **kwargs)
            return tuple(map(_marked, gradients, map(_where, _tensors(args[1]))))
        if kwargs.get("device") is None:
            return self._run(call, name, args, kwargs, _common_device(name, args, kwargs))
        device = self.driver.resolve(kwargs["device"])
        if name == "as_tensor" and isinstance(args[0], Tensor):
            return self._move("to", args[0], (), kwargs)
        kwargs["device"] = CPU if device.type == "cuda" else device
        made = self._run(call, name, args, kwargs, device)
        shares_an_array = name == "as_tensor" and device.type == "cuda"
        return _marked(made.clone(), device) if shares_an_array else made

    def _run(self, call: Any, name: str, args: Any, kwargs: Any, device: torch.device) -> Any:
        if device.type == "cuda" and _RANDOM.fullmatch(name) and kwargs.get("training", True):
            if kwargs.get("generator"):
                raise PlacementError(f"{name} on {device} was given a generator on the CPU.")
            with self.driver.drawing_on(device):
                return _marked(call(*args, **kwargs), device)
        return _marked(call(*args, **kwargs), device)

    def _move(self, name: str, tensor: Tensor, args: Any, kwargs: Any) -> Tensor:
        """A move to another device is a copy, and a move to the same one is not."""
        wanted, dtype = name if name in ("cpu", "cuda") else _where(tensor), None
        for given in (*args, kwargs.get("device"), kwargs.get("dtype")):
            if isinstance(given, Tensor):
                wanted, dtype = _where(given), given.dtype
            elif isinstance(given, torch.dtype):
                dtype = given
            elif type(given) in (torch.device, str, int):
                wanted = given
        device = self.driver.resolve(wanted)
        copy = device != _where(tensor) or kwargs.get("copy", False)
        return _marked(
            tensor.to(CPU if device.type == "cuda" else device, dtype, copy=copy), device
        )


def _common_device(name: str, args: Any, kwargs: Any) -> torch.device:
    """Where a call runs, which is where its tensors are. CUDA makes a few exceptions."""
    given = [*args, *kwargs.values()]
    if name in ("tensor", "as_tensor", "arange") and isinstance(given[0], list | tuple):
        return CPU  # the tensors in a list are read as numbers
    if name in _MAY_MIX:
        given = given[:1]
    elif name in _INDEXING:
        # An index may be on the CPU. Writing to a slice is a copy, so its values may be anywhere.
        indices = [x for x in _tensors(args[1]) if x.dim()]
        given = [args[0], [x for x in indices if _where(x) != CPU], *(args[2:] if indices else ())]
    # A single number may be on the CPU, unless it is written to or is one of a list.
    first = 1 if _IN_PLACE.fullmatch(name) else 0
    given[first:] = [x for x in given[first:] if not _is_number_on_the_cpu(x)]
    devices = set(map(_where, _tensors(given)))
    if len(devices) > 1:
        raise PlacementError(f"{name} mixes {' and '.join(sorted(map(str, devices)))}.")
    return devices.pop() if devices else CPU


def _is_number_on_the_cpu(value: Any) -> bool:
    return isinstance(value, Tensor) and not value.dim() and _where(value) == CPU


def _tensors(value: Any) -> Iterator[Tensor]:
    if isinstance(value, Tensor):
        yield value
    elif isinstance(value, list | tuple):
        for entry in value:
            yield from _tensors(entry)


def _storage(tensor: Tensor) -> Any:
    """What a tensor's views share. Sparse tensors and ``torch.func``'s keep theirs inside."""
    tensor = torch.func.debug_unwrap(tensor)
    if tensor.layout != torch.strided:
        tensor = tensor._values() if tensor.is_sparse else tensor.values()
    return tensor.untyped_storage()


def _where(tensor: Tensor) -> torch.device:
    return getattr(_storage(tensor), "card", tensor.device)


def _marked(result: Any, device: torch.device) -> Any:
    if device.type == "cuda":
        for tensor in _tensors(result):
            _storage(tensor).card = device
    return result
