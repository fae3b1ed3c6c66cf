"""Whole networks from `torch.export`, with random weights."""

import pytest
import tensor_opt
import torch
import torchvision
from models import MODELS, calibrated
from tensor_opt._torch.prepare import prepare
from torch.export import Dim

from networks import assert_close

FAMILIES = """
    convnext_tiny densenet121 efficientnet_b0 googlenet mobilenet_v2 regnet_y_400mf resnext50_32x4d
    shufflenet_v2_x0_5 squeezenet1_1 swin_v2_t vit_b_32
"""


def check(model, module, *inputs):
    expected = module(*inputs).numpy()
    assert expected.std() > 0, "the activations have died out"
    assert_close(model(*inputs), expected)


@pytest.mark.parametrize("decompose", [False, pytest.param(True, marks=pytest.mark.long)])
@pytest.mark.parametrize(
    "name", ["resnet18", "raft", "lraspp", pytest.param("swin_t", marks=pytest.mark.long)]
)
def test_benchmark_model(name, decompose):
    module, inputs = MODELS[name]()
    program = torch.export.export(module, inputs)
    if decompose:
        program = program.run_decompositions()
    check(tensor_opt.compile(program), module, *inputs)


@pytest.mark.long
@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize("name", FAMILIES.split())
def test_torchvision_family(name):
    network = torchvision.models.get_model(name)
    if name.startswith("vit"):
        # It starts as zeros.
        network.heads.head.reset_parameters()
    module, inputs = calibrated(network, (1, 3, 224, 224))
    program = torch.export.export(module, inputs)
    check(tensor_opt.compile(program), module, *inputs)


def test_a_residual_block_of_any_size(device):
    block = torchvision.models.resnet.BasicBlock(8, 8)
    stem = torch.nn.Conv2d(3, 8, 3, 2, 1), torch.nn.ReLU(inplace=True), torch.nn.MaxPool2d(3, 2, 1)
    module, _ = calibrated(torch.nn.Sequential(*stem, block), (1, 3, 16, 16))
    sizes = {0: Dim.DYNAMIC, 2: Dim.DYNAMIC, 3: Dim.DYNAMIC}
    program = torch.export.export(module, (torch.rand(2, 3, 20, 24),), dynamic_shapes=(sizes,))
    # Its in-place ops need no second trace, which would also rename the nodes.
    assert prepare(program) is program
    model = tensor_opt.compile(program, device)
    for shape in (1, 3, 17, 30), (3, 3, 12, 9):
        check(model, module, torch.rand(shape))
