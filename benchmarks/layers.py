"""Typical layers of vision networks. Each has a bias and a ReLU, and channels last."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Layer:
    """A convolution that pads by half its window, or with no pixel axes a linear layer."""

    # The batch, the pixels and the channels.
    shape: tuple[int, ...]
    outputs: int
    window: int = 1
    stride: int = 1
    dilation: int = 1
    groups: int = 1

    @property
    def padding(self) -> int:
        return self.window // 2 * self.dilation


LAYERS = {
    "stem_7x7": Layer((1, 224, 224, 3), 64, window=7, stride=2),
    "stem_3x3": Layer((1, 320, 320, 3), 16, window=3, stride=2),
    "early_3x3": Layer((1, 56, 56, 64), 64, window=3),
    "strided_3x3": Layer((1, 28, 28, 128), 256, window=3, stride=2),
    "late_3x3": Layer((1, 7, 7, 512), 512, window=3),
    "pyramid_3x3": Layer((1, 64, 88, 256), 256, window=3),
    "mask_head_3x3": Layer((10, 14, 14, 256), 256, window=3),
    "gru_3x3": Layer((1, 16, 20, 242), 96, window=3),
    "dilated_3x3": Layer((1, 32, 32, 256), 128, window=3, dilation=6),
    "grouped_3x3": Layer((1, 14, 14, 512), 512, window=3, groups=8),
    "volume_3x3x3": Layer((1, 8, 28, 28, 32), 64, window=3),
    "thin_1x1": Layer((1, 128, 128, 16), 64),
    "odd_1x1": Layer((1, 20, 20, 184), 80),
    "expanding_1x1": Layer((1, 64, 88, 64), 256),
    "reducing_1x1": Layer((1, 8, 11, 2048), 512),
    "attention_inputs": Layer((3136, 96), 288),
    "feed_forward": Layer((196, 384), 1536),
    "box_head": Layer((100, 12544), 1024),
    "classifier": Layer((1, 512), 1000),
}
