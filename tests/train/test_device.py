import warnings

import pytest
import torch

from ea_dgl.common.errors import InputError
from ea_dgl.train.device import choose_device


@pytest.fixture
def gpu(monkeypatch):
    """Makes torch report a GPU. Its tensors are on the CPU, or fail with the given error."""

    def install(error=None):
        def ones(*shape, device):
            assert device == "cuda"
            if error:
                raise error
            return torch.zeros(shape)

        monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
        monkeypatch.setattr(torch, "ones", ones)

    return install


def test_a_gpu_that_calculates_is_used(gpu):
    gpu()
    assert [choose_device(each) for each in ("auto", "cuda", "cpu")] == ["cuda", "cuda", "cpu"]


@pytest.mark.parametrize(
    "error",
    [
        RuntimeError("CUDA error: no kernel image is available\nCompile with more flags."),
        torch.cuda.OutOfMemoryError("CUDA out of memory."),
    ],
)
def test_a_gpu_that_fails_its_first_kernel_is_not_trusted(gpu, error):
    gpu(error)
    assert choose_device("auto") == "cpu"
    with pytest.raises(InputError, match=r"calculation: CUDA .*(available|memory)\. Use 'auto'"):
        choose_device("cuda")


def test_a_cause_that_torch_only_warns_of_is_named(monkeypatch):
    def is_available():
        warnings.warn("The NVIDIA driver on your system is too old.", stacklevel=1)
        return False

    monkeypatch.setattr(torch.cuda, "is_available", is_available)
    with pytest.raises(InputError, match=r"\(The NVIDIA driver on your system is too old\)"):
        choose_device("cuda")
