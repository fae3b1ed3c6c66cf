"""Common blocks, as PyTorch exports them to ONNX, keep channels last between two layers."""

import pytest
import tensor_opt
import torch
import torch.nn.functional as F
from network_runners import open_in_onnx_runtime

from networks import assert_close


def group_norm_of_a_view(x):
    """As exporters write a group norm, but with a scale and a bias for each group."""
    groups = x.reshape(x.shape[0], 4, -1)
    y = F.instance_norm(groups, weight=torch.arange(4.0), bias=torch.arange(4.0).flip(0))
    return y.reshape(x.shape)


def shuffle(x):
    n, c, h, w = x.shape
    return x.view(n, 2, 4, h, w).transpose(1, 2).reshape(n, c, h, w)


def pyramid(x):
    pooled = F.interpolate(x.mean((2, 3), keepdim=True), x.shape[2:], mode="bilinear")
    return torch.cat([x[:, :3], pooled[:, 3:]], 1)


# With the transposes that each needs by itself.
BLOCKS = {
    "excitation": (lambda x: x * F.adaptive_avg_pool2d(x, 1).sigmoid(), 0),
    "pools": (lambda x: F.avg_pool2d(F.max_pool2d(x, 2), 3, 1, 1, count_include_pad=False), 0),
    "softmax": (lambda x: F.pad(x.softmax(1), (1, 0, 2, 1), "reflect"), 0),
    "layer_norm": (lambda x: F.layer_norm(x.permute(0, 2, 3, 1), [8]).permute(0, 3, 1, 2), 0),
    "group_norm": (torch.nn.GroupNorm(2, 8), 0),
    "group_norm_of_a_view": (group_norm_of_a_view, 0),
    "pyramid": (pyramid, 0),
    "shuffle": (shuffle, 1),
}


class Between(torch.nn.Module):
    def __init__(self, block):
        super().__init__()
        self.first, self.block, self.last = (
            torch.nn.Conv2d(3, 8, 1),
            block,
            torch.nn.Conv2d(8, 5, 1),
        )

    def forward(self, x):
        y = self.last(self.block(self.first(x.permute(0, 3, 1, 2))))
        return y.permute(0, 2, 3, 1)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("is_dynamic", [False, True], ids=["static", "dynamic"])
@pytest.mark.parametrize("name", BLOCKS)
def test_block(name, is_dynamic, tmp_path, rng):
    block, transposes = BLOCKS[name]
    path, x = tmp_path / "model.onnx", rng.random((2, 10, 12, 3), "f4")
    axes = {"x": {0: "n", 1: "h", 2: "w"} if is_dynamic else {}}
    torch.manual_seed(0)
    options = {"input_names": ["x"], "dynamic_axes": axes, "opset_version": 18, "dynamo": False}
    torch.onnx.export(Between(block), (torch.from_numpy(x),), path, **options)

    passes = "canonicalize,tx-keep-layout,tx-simplify,tx-fold-weights"
    text = str(tensor_opt.import_model(path).run_passes(passes))
    assert text.count("tx.transpose") == transposes, text
    x = rng.random((3, 7, 9, 3), "f4") if is_dynamic else x
    assert_close(tensor_opt.compile(path)(x), open_in_onnx_runtime(path, 1)([x]))
