"""Finds the objects in a photograph with DETR, and draws their boxes.

    python examples/detect.py [PHOTO] --output objects.png

One compiled model takes the photograph's bytes and gives the boxes in its pixels: it resizes and
normalizes, runs the network, and keeps the confident queries. The script then runs the same module
in PyTorch, and fails unless that finds the same. It needs the group `detect` of pyproject.toml.
"""

import argparse
import importlib.resources
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
import tensor_opt
import torch
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont, ImageOps

T = TypeVar("T")

CHECKPOINT = "facebook/detr-resnet-50"
DEFAULT_PHOTO = "coffee.png"
DEFAULT_CREDIT = "Coffee cup, by Rachel Michetti (CC0), from scikit-image"
# The statistics of ImageNet, and the longest side for each pixel of the shortest, as in training.
MEAN, DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
MAX_ASPECT = 1333 / 800
COLOURS = "#ffd400", "#00e5ff", "#7cff4f", "#ff7ad9", "#ffffff", "#ff9d3c"


class Objects(NamedTuple):
    """A row for each. A box is left, top, right and bottom."""

    boxes: NDArray[np.float32]
    scores: NDArray[np.float32]
    labels: NDArray[np.int64]


class Detector(torch.nn.Module):
    """From height x width x 3 bytes to the fields of `Objects`."""

    def __init__(self, network: torch.nn.Module, size: int, threshold: float) -> None:
        super().__init__()
        self.network, self.size, self.threshold = network, size, threshold
        self.mean, self.deviation = (torch.tensor(x).view(3, 1, 1) for x in (MEAN, DEVIATION))

    def forward(self, photo: torch.Tensor) -> tuple[torch.Tensor, ...]:
        height, width, _ = photo.shape
        scale = self.size * min(1 / min(height, width), MAX_ASPECT / max(height, width))
        size = [max(round(side * scale), 1) for side in (height, width)]
        image = photo.permute(2, 0, 1)[None].float()
        image = torch.nn.functional.interpolate(image, size, mode="bilinear", antialias=True)
        found = self.network((image / 255 - self.mean) / self.deviation)

        # The last class stands for no object.
        scores, labels = found.logits[0].softmax(-1)[:, :-1].max(-1)
        centres, sides = found.pred_boxes[0].split(2, -1)
        boxes = torch.cat([centres - sides / 2, centres + sides / 2], -1)
        boxes = boxes * torch.tensor([width, height, width, height])
        kept = scores > self.threshold
        return boxes[kept], scores[kept], labels[kept]


def load_network(checkpoint: str) -> Any:
    from transformers import DetrForObjectDetection

    return DetrForObjectDetection.from_pretrained(checkpoint).eval().requires_grad_(False)


def load_photo(path: Path | None) -> Image.Image:
    default = importlib.resources.files("skimage.data") / DEFAULT_PHOTO if path is None else None
    with Image.open(str(path or default)) as opened:
        # Converting these would clip them, and not scale them.
        if opened.mode.startswith(("I", "F")):
            raise OSError(f"{path} has pixels of more than 8 bits (mode {opened.mode})")
        return (ImageOps.exif_transpose(opened) or opened).convert("RGB")


def agree(ours: Objects, theirs: Objects) -> bool:
    return (
        np.array_equal(ours.labels, theirs.labels)
        and np.allclose(ours.scores, theirs.scores, rtol=0, atol=1e-3)
        and np.allclose(ours.boxes, theirs.boxes, rtol=1e-4, atol=0.1)
    )


def draw(photo: Image.Image, boxes: NDArray[np.float32], captions: list[str], credit: str) -> None:
    pen = ImageDraw.Draw(photo)
    line = max(min(photo.size) // 200, 1)
    font = ImageFont.load_default(max(7 * line, 12))
    for k, (box, caption) in enumerate(zip(boxes, captions, strict=True)):
        colour = COLOURS[k % len(COLOURS)]
        left, top, right, bottom = np.clip(box, 0, np.tile(photo.size, 2) - 1).tolist()
        pen.rectangle((left, top, right, bottom), outline=colour, width=line)
        corner, text = (left + line, top + line), f" {caption} "
        pen.rectangle((left, top, *pen.textbbox(corner, text, font)[2:]), fill=colour)
        pen.text(corner, text, "black", font)
    corner = photo.width - 3 * line, photo.height - 3 * line
    pen.text(corner, credit, "white", font, "rd", stroke_width=1, stroke_fill="black")


def report(step: str, call: Callable[[], T]) -> T:
    start = time.perf_counter()
    result = call()
    print(f"{step}: {time.perf_counter() - start:.2f} s", flush=True)
    return result


def run(options: argparse.Namespace) -> None:
    photo = load_photo(options.photo)
    pixels = torch.from_numpy(np.array(photo))
    network = load_network(options.checkpoint)
    detector = Detector(network, options.size, options.threshold)
    program = report("torch.export", lambda: torch.export.export(detector, (pixels,)))
    model = report("tensor_opt.compile", lambda: tensor_opt.compile(program))
    ours = Objects(*report("The compiled model", lambda: model(pixels)))
    theirs = Objects(*(x.numpy() for x in report("PyTorch", lambda: detector(pixels))))
    if not agree(ours, theirs):
        sys.exit(f"error: the compiled model finds\n{ours}\nbut PyTorch finds\n{theirs}")

    names = [network.config.id2label[label] for label in ours.labels.tolist()]
    captions = [f"{name} {score:.2f}" for name, score in zip(names, ours.scores, strict=True)]
    for caption, box in zip(captions, ours.boxes, strict=True):
        print(f"{caption} at {', '.join(f'{x:.1f}' for x in box)}")
    draw(photo, ours.boxes, captions, "" if options.photo else DEFAULT_CREDIT)
    photo.save(options.output, "PNG")
    print(f"Both find these {len(captions)} objects, which are drawn in {options.output}")


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("photo", type=Path, nargs="?", help=f"default: {DEFAULT_CREDIT}")
    parser.add_argument("--output", type=Path, default="objects.png", help="a PNG file")
    parser.add_argument("--checkpoint", default=CHECKPOINT, help="on Hugging Face, or a folder")
    parser.add_argument("--size", type=int, default=800, help="of the shorter side, once resized")
    parser.add_argument("--threshold", type=float, default=0.9, help="that a score must exceed")
    options = parser.parse_args()
    if options.size < 1:
        parser.error(f"--size must be at least 1, but is {options.size}")
    if not options.output.parent.is_dir():
        parser.error(f"--output: there is no folder {options.output.parent}")
    return options


def main() -> None:
    try:
        run(parse_options())
    except (OSError, Image.DecompressionBombError, tensor_opt.Error) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
