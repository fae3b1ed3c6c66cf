"""The PyTorch frontend. Only this subpackage imports PyTorch."""
