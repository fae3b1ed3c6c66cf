"""The package's exception."""


class Error(Exception):
    """The base of every error that tensor_opt raises."""

    __module__ = "tensor_opt"
