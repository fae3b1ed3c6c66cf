"""Compiles the shape, index and sampling ops of ONNX, TensorFlow and PyTorch models."""

from ._core import __version__ as __version__
from ._cuda import CudaArray
from ._errors import Error
from ._library import load
from ._model import Model, ValueInfo, compile
from ._module import Module, import_model

__all__ = ["CudaArray", "Error", "Model", "Module", "ValueInfo", "compile", "import_model", "load"]
