"""CUDA's rules on devices, enforced on a CPU.

Under `pretend_gpu()`, a tensor that is sent to "cuda" stays where it is, and its storage is marked.
An operation that CUDA would refuse raises `MixedDevicesError`, in a backward pass too. This finds
faults of placement. It says nothing of CUDA's own kernels, their speed or their memory.
"""

from collections import Counter
from contextlib import contextmanager

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode

# torch's own code asks for a buffer on its input's device, which is always the CPU here.
HOST, GPU, EITHER = "cpu", "cuda", "either"
aten = torch.ops.aten
INDEXING = {aten.index, aten.index_put, aten.index_put_, aten._index_put_impl_}
ONLY_ON_HOST = {Tensor.numpy, Tensor.__array__, Tensor.__dlpack__}


class MixedDevicesError(AssertionError):
    pass


@contextmanager
def pretend_gpu():
    """Gives the number of operations so far, by where they ran."""
    # A CUDA build of torch would hand recurrent layers to cuDNN.
    with torch.backends.cudnn.flags(enabled=False), _Placement(), _Rules() as rules:
        yield rules.counts


def _holder(tensor):
    """Views share their storage, and so its mark."""
    return tensor.untyped_storage() if tensor.layout == torch.strided else tensor


def _place(tensor):
    return getattr(_holder(tensor), "place", HOST)


def _tensors(values):
    for value in values:
        if isinstance(value, Tensor):
            yield value
        elif isinstance(value, list | tuple):
            yield from _tensors(value)


def _mark(result, place):
    with torch._C.DisableTorchFunction():
        for tensor in _tensors([result]):
            _holder(tensor).place = place
    return result


class _Rules(TorchDispatchMode):
    """Sees every operator, those of the backward pass too."""

    def __init__(self):
        super().__init__()
        self.counts = Counter()

    def __torch_dispatch__(self, operator, types, args=(), kwargs=None):
        with torch._C.DisableTorchFunction():
            place = self._check(operator, args, kwargs or {})
            self.counts[place] += 1
            return _mark(operator(*args, **kwargs or {}), place)

    @staticmethod
    def _check(operator, args, kwargs):
        inputs = list(_tensors([*args, *kwargs.values()]))
        places = [_place(tensor) for tensor in inputs]
        if operator.overloadpacket is aten.copy_:
            return places[1] if places[0] == EITHER else places[0]
        if GPU not in places:
            return HOST if HOST in places else EITHER
        if operator.overloadpacket in INDEXING and places[0] != HOST:
            inputs = list(_tensors([args[0], *args[2:]]))
        # A single number may come from the host, but may not be written to.
        if any(_place(tensor) == HOST and tensor.dim() for tensor in inputs) or (
            operator._schema.is_mutable and places[0] == HOST
        ):
            raise MixedDevicesError(f"{operator} got tensors on {places}.")
        return GPU


class _Move(torch.autograd.Function):
    @staticmethod
    def forward(ctx, tensor, source, target):
        ctx.way_back = target, source
        return _mark(tensor.clone(), target)

    @staticmethod
    def backward(ctx, gradient):
        return _Move.apply(gradient, *ctx.way_back), None, None


def _moved(tensor, target):
    source = _place(tensor)
    return tensor if source == target else _Move.apply(tensor, source, target)


class _Placement(TorchFunctionMode):
    """Sees what Python code asks and is told about devices."""

    def __torch_function__(self, function, types, args=(), kwargs=None):
        kwargs = dict(kwargs or {})
        first = args[0] if args and isinstance(args[0], Tensor) else None
        asked = getattr(getattr(function, "__self__", None), "__name__", None)
        if asked in ("device", "is_cpu", "is_cuda") and _place(first) == GPU:
            return torch.device(GPU, 0) if asked == "device" else asked == "is_cuda"
        if function in ONLY_ON_HOST and _place(first) == GPU and not kwargs.get("force"):
            raise MixedDevicesError("A tensor on the GPU cannot become an array.")
        if function is Tensor.backward:
            return self._backward(first)
        if function in (Tensor.cpu, Tensor.cuda):
            return _moved(first, function.__name__)
        if function is Tensor.to:
            return self._to(first, args[1:], kwargs)
        if kwargs.get("device") is not None:
            target = torch.device(kwargs["device"]).type
            return _moved(function(*args, **kwargs | {"device": HOST}), target)
        result = function(*args, **kwargs)
        if function is Tensor.new_tensor:
            return _moved(result, _place(first))
        is_new = next(_tensors([*args, *kwargs.values()]), None) is None
        return _mark(result, HOST) if is_new else result

    def _backward(self, loss):
        """`Tensor.backward` would run with this mode off, and hand-written gradients need it."""
        engine, start = torch.autograd.Variable._execution_engine, torch.ones_like(loss)
        with self:
            engine.run_backward((loss,), (start,), False, False, (), True, True)

    @staticmethod
    def _to(tensor, args, kwargs):
        copy = kwargs.pop("copy", False)
        device, dtype, *_ = torch._C._nn._parse_to(*args, **kwargs)
        converted = tensor.to(dtype or tensor.dtype, copy=copy)
        if args and isinstance(args[0], Tensor):
            return _moved(converted, _place(args[0]))
        return _moved(converted, device.type) if device else converted
