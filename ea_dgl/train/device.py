"""Where training runs."""

import torch

from ea_dgl.common.errors import InputError


def choose_device(request: str) -> str:
    if request == "cpu":
        return request
    if torch.cuda.is_available():
        return "cuda"
    if request == "auto":
        return "cpu"
    cause = "no GPU is visible" if torch.version.cuda else "this torch was built without CUDA"
    raise InputError(f"The device 'cuda' was requested, but {cause}. Use 'auto' or 'cpu'.")
