"""Where training runs."""

import warnings

import torch

from ea_dgl.common.errors import InputError


def choose_device(request: str) -> str:
    if request == "cpu":
        return request
    fault = _gpu_fault()
    if fault is None:
        return "cuda"
    if request == "auto":
        return "cpu"
    raise InputError(f"The device 'cuda' was requested, but {fault}. Use 'auto' or 'cpu'.")


def _gpu_fault() -> str | None:
    """Why the GPU cannot be used. torch also reports as available one that it has no code for."""
    # torch gives some causes only as warnings, such as a driver or a GPU that is too old.
    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        if torch.cuda.is_available():
            try:
                _run_kernels()
                return None
            except (RuntimeError, torch.cuda.DeferredCudaCallError) as error:
                fault = f"the GPU failed a first calculation: {_first_line(error)}"
        elif torch.version.cuda or torch.version.hip:
            fault = "no GPU is visible"
        else:
            fault = "this torch was built without CUDA"
    return f"{fault} ({_first_line(warned[0].message)})" if warned else fault


def _run_kernels() -> None:
    """One of torch's own and one of cuBLAS. Reading the result waits for their faults."""
    ones = torch.ones(2, 2, device="cuda")
    (ones @ ones).sum().item()


def _first_line(message: object) -> str:
    return str(message).strip().partition("\n")[0].rstrip(".")
