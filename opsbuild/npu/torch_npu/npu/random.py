"""The device's default generator."""

import torch
from torch_npu.npu.utils import Device, checked_device

__all__ = [
    "default_generators",
    "get_rng_state",
    "get_rng_state_all",
    "initial_seed",
    "manual_seed",
    "manual_seed_all",
    "seed",
    "seed_all",
    "set_rng_state",
    "set_rng_state_all",
]

_generator = torch.ops.opsbuild_npu.default_generator()
default_generators = (_generator,)


def manual_seed(seed: int) -> None:
    _generator.manual_seed(int(seed))


def seed() -> None:
    _generator.seed()


manual_seed_all, seed_all = manual_seed, seed


def initial_seed() -> int:
    return int(_generator.initial_seed())


def get_rng_state(device: Device = "npu") -> torch.Tensor:
    checked_device(device)
    return _generator.get_state()


def set_rng_state(new_state: torch.Tensor, device: Device = "npu") -> None:
    checked_device(device)
    _generator.set_state(new_state)


def get_rng_state_all() -> list[torch.Tensor]:
    return [get_rng_state()]


def set_rng_state_all(new_states: list[torch.Tensor]) -> None:
    for index, state in enumerate(new_states):
        set_rng_state(state, index)
