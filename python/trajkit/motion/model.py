"""The weights, and what runs them."""

import importlib.util
import sys
from os import PathLike
from pathlib import Path
from typing import Literal, Self

from trajkit import _core
from trajkit._common.files import write_files
from trajkit._common.scalars import check_choice

Backend = Literal["native", "libtorch"]

TORCH_ADVICE = 'install it with: pip install "torch>=2.10"'


class Model:
    """A trained network, from a weights file or from `train`. It is immutable and picklable.

    Args:
        path: A weights file. None takes the model that ships with trajkit.
    """

    def __init__(self, path: str | PathLike[str] | None = None) -> None:
        self._native = _core.Model.shipped() if path is None else _core.Model.load(Path(path))

    @classmethod
    def _from_core(cls, native: _core.Model) -> Self:
        model = cls.__new__(cls)
        model._native = native
        return model

    def save(self, path: str | PathLike[str]) -> None:
        """Writes a weights file, which C++ programs read too."""
        write_files({Path(path): lambda file: file.write(self._native.bytes())}, pack=False)


ModelLike = Model | str | PathLike[str] | None


def as_model(model: ModelLike) -> Model:
    return model if isinstance(model, Model) else Model(model)


def core_model(model: ModelLike, backend: Backend) -> _core.Model:
    check_choice("backend", backend, ("native", "libtorch"))
    native = as_model(model)._native
    return native if backend == "native" else native.on_libtorch(libtorch_path())


def libtorch_path() -> Path:
    """The library of the installed PyTorch, found without importing it."""
    spec = importlib.util.find_spec("torch")
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError(f'the backend "libtorch" needs PyTorch; {TORCH_ADVICE}', name="torch")
    return Path(spec.origin).with_name("lib") / f"libtorch_cpu.{'dylib' if sys.platform == 'darwin' else 'so'}"
