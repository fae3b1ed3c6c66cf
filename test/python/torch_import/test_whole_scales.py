"""A whole scale factor on dynamic sizes, which is imported as a product of sizes."""

import pytest
import tensor_opt
import torch
import torch.nn.functional as F
from harness import assert_matches


@pytest.mark.parametrize(
    ("mode", "scale"), [("nearest", 1), ("nearest", 2), ("nearest", 3), ("bilinear", 3)]
)
def test_whole_scale(mode, scale):
    class Upsample(torch.nn.Module):
        def forward(self, x):
            return F.interpolate(x, scale_factor=float(scale), mode=mode)

    torch.manual_seed(0)
    sizes = {2: torch.export.Dim.DYNAMIC, 3: torch.export.Dim.DYNAMIC}
    program = torch.export.export(Upsample(), (torch.rand(1, 2, 5, 7),), dynamic_shapes=(sizes,))
    model = tensor_opt.compile(program)
    # On both sides of the size at which ATen changes kernels.
    for x in torch.rand(1, 2, 3, 11), torch.rand(1, 2, 41, 97):
        op_class = "exact" if mode == "nearest" else "blend"
        assert_matches(model(x.numpy()), Upsample()(x).numpy(), op_class)
