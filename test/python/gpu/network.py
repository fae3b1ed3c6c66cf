"""A small network with every kind of layer, some of them repeated."""

import torch
from torch import nn


class Residual(nn.Sequential):
    def forward(self, x):
        return (super().forward(x) + x).relu()


def normed(*arguments, **options):
    conv = nn.Conv2d(*arguments, bias=False, **options)
    norm = nn.BatchNorm2d(conv.out_channels)
    for statistic in (norm.weight, norm.bias, norm.running_mean, norm.running_var):
        nn.init.uniform_(statistic, 0.5, 1.5)
    return nn.Sequential(conv, norm)


def make_network(blocks=3, size=24):
    """Returns it with an input."""
    torch.manual_seed(0)
    network = nn.Sequential(
        normed(3, 16, 7, stride=2, padding=3),
        nn.ReLU(),
        nn.MaxPool2d(3, 2, 1),
        *(Residual(normed(16, 16, 3, padding=1)) for _ in range(blocks)),
        normed(16, 16, 3, padding=1, groups=16),
        nn.Hardswish(),
        nn.ConvTranspose2d(16, 16, 2, stride=2),
        nn.Conv2d(16, 32, 3, groups=2),
        nn.AvgPool2d(5),
        nn.Flatten(),
        nn.LazyLinear(10),
    )
    image = torch.rand(2, 3, size, size)
    # The first call sizes the last layer.
    network.eval()(image)
    return network.requires_grad_(False), image
