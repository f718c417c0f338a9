"""Checkpoints: the state from which an interrupted training run resumes."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.optim import Optimizer

FORMAT_VERSION = "1"
CHECKPOINT_FILE = "checkpoint.safetensors"
type Tensors = dict[str, Tensor]


def copy_state(network: nn.Module) -> Tensors:
    return {name: value.to("cpu", copy=True) for name, value in network.state_dict().items()}


def restore_state(network: nn.Module, state: Tensors) -> None:
    for name, buffer in network.named_buffers():
        if name in state:
            buffer.data = buffer.new_empty(state[name].shape)
    network.load_state_dict(state)


@dataclass
class Checkpoint:
    history: list[dict[str, float]] = field(default_factory=list)
    """One row per finished epoch."""
    best: Tensors = field(default_factory=dict)
    """The network as it was at its best check so far."""

    def save(self, folder: Path, network: nn.Module, optimiser: Optimizer) -> None:
        groups = {"network": network.state_dict(), "best": self.best}
        groups |= {str(index): state for index, state in optimiser.state_dict()["state"].items()}
        tensors = {
            f"{group}/{name}": value.contiguous()
            for group, values in groups.items()
            for name, value in values.items()
        }
        folder.mkdir(parents=True, exist_ok=True)
        partial = folder / f"{CHECKPOINT_FILE}.partial"
        save_file(tensors, partial, {"format": FORMAT_VERSION, "history": json.dumps(self.history)})
        partial.replace(folder / CHECKPOINT_FILE)

    @classmethod
    def resume(cls, folder: Path, network: nn.Module, optimiser: Optimizer) -> Self:
        """Load what `save` left. Without a readable checkpoint, training starts afresh."""
        groups: dict[str, Any] = {}
        try:
            with safe_open(folder / CHECKPOINT_FILE, "pt") as file:
                notes, keys = file.metadata(), file.keys()
                for key in keys:
                    group, _, name = key.partition("/")
                    groups.setdefault(group, {})[name] = file.get_tensor(key).clone()
        except (OSError, SafetensorError):
            return cls()
        if notes["format"] != FORMAT_VERSION:
            return cls()
        restore_state(network, groups.pop("network"))
        best = groups.pop("best", {})
        moments = {int(index): state for index, state in groups.items()}
        optimiser.load_state_dict(optimiser.state_dict() | {"state": moments})
        return cls(json.loads(notes["history"]), best)
