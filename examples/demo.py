"""Runs the programs beside this file on a photograph. `scripts/demo` sets up and starts it."""

import argparse
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from importlib import resources
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

Pixels = NDArray[np.uint8]
Boxes = NDArray[np.float32]

EXAMPLES = Path(__file__).parent
DEFAULT_PHOTO = "chelsea.png"
DEFAULT_CREDIT = "Chelsea the cat, by Stefan van der Walt (CC0), from scikit-image"
IDENTITY = """
func.func @main(%photo: tensor<?x?x3xui8>) -> tensor<?x?x3xui8> {
  return %photo : tensor<?x?x3xui8>
}
"""
# The centre (y, x) of each box, and its height and width as parts of the photograph's shorter
# side. A negative width mirrors the box.
BOXES = [
    (0.38, 0.38, 0.3, 0.3),
    (0.45, 0.7, 0.3, 0.3),
    (0.78, 0.58, 0.36, 0.36),
    (0.5, 0.52, 0.9, -0.9),
]
BOX_COLOURS = ["#ffd60a", "#00d9ff", "#ff4fa3", "#7dff6b"]
PANEL, MARGIN, CAPTION = 512, 20, 56


@dataclass
class Outcome:
    """A program's result, and how it came about."""

    name: str
    picture: Pixels
    ops_before: int
    ops_after: int
    compile_ms: float
    cpu_ms: float
    interpreter_ms: float
    differences: int


@dataclass
class Tools:
    """The built tools, and a folder for their files."""

    bin: Path
    scratch: Path

    def call(self, tool: str, *arguments: str | Path) -> str:
        done = subprocess.run([self.bin / tool, *arguments], stdout=subprocess.PIPE, text=True)
        if done.returncode < 0:
            sys.exit(f"error: {tool} was ended by signal {-done.returncode}")
        if done.returncode > 0:
            sys.exit(done.returncode)  # The tool has said why.
        return done.stdout

    def run(self, program: Path, inputs: list[Path], *flags: str) -> tuple[Pixels, str]:
        result = self.scratch / "result.npy"
        files = [f"--input={path}" for path in inputs]
        printed = self.call("tensor-run", program, *files, f"--output={result}", *flags)
        return np.load(result), printed

    def canonicalize(self, program: Path) -> tuple[str, str]:
        """The IR before and after."""
        return self.call("tensor-opt", program), self.call("tensor-opt", program, "--canonicalize")

    def decode(self, photo: Path) -> Pixels:
        """The photograph as the programs see it: upright, and in RGB."""
        program = self.scratch / "decode.mlir"
        program.write_text(IDENTITY)
        return self.run(program, [photo], "--device=interpreter")[0]

    def time(self, program: Path, inputs: list[Path], device: str) -> tuple[Pixels, float, float]:
        """The result, and the milliseconds of the compilation and of a call."""
        flags = f"--device={device}", "--benchmark", "--benchmark-seconds=0.3"
        picture, printed = self.run(program, inputs, *flags)
        figures = dict(re.findall(r"(\w+)=(\S+)", printed))
        return picture, float(figures["compile_ms"]), float(figures["median_ms"])


def place_boxes(height: int, width: int) -> Boxes:
    """`BOXES` as `[y1, x1, y2, x2]`, square in pixels."""
    boxes = np.array(BOXES)
    centres = boxes[:, :2]
    halves = boxes[:, 2:] / 2 * min(height, width) / np.array([height, width])
    return np.hstack([centres - halves, centres + halves]).astype(np.float32)


def count_tx_ops(ir: str) -> int:
    return len(re.findall(r"= tx\.(?!constant)", ir))


def demonstrate(tools: Tools, name: str, inputs: list[Path]) -> Outcome:
    program = EXAMPLES / f"{name}.mlir"
    before, after = tools.canonicalize(program)
    picture, compile_ms, cpu_ms = tools.time(program, inputs, "cpu")
    expected, _, interpreter_ms = tools.time(program, inputs, "interpreter")
    # Compiled code may blend in another order, which can tip a value that lies at a half.
    distance = np.abs(picture.astype(int) - expected)
    if distance.max() > 1:
        sys.exit(f"error: {name}: cpu and interpreter are up to {distance.max()} levels apart")
    ops = count_tx_ops(before), count_tx_ops(after)
    return Outcome(name, picture, *ops, compile_ms, cpu_ms, interpreter_ms, int(distance.sum()))


def print_table(outcomes: list[Outcome]) -> None:
    row = "{:<12}{:>10}{:>12}{:>11}{:>13}   {}"
    print(row.format("program", "tx ops", "compile", "cpu", "interpreter", "cpu vs interpreter"))
    for each in outcomes:
        near = f"{each.differences} of {each.picture.size} values are 1 level off"
        print(
            row.format(
                each.name,
                f"{each.ops_before} -> {each.ops_after}",
                f"{each.compile_ms:.0f} ms",
                f"{each.cpu_ms:.2f} ms",
                f"{each.interpreter_ms:.1f} ms",
                near if each.differences else "identical",
            )
        )


def draw_photo(pixels: Pixels, boxes: Boxes) -> Image.Image:
    height, width, _ = pixels.shape
    size = [max(1, side * PANEL // max(height, width)) for side in (width, height)]
    panel = Image.fromarray(pixels).resize((size[0], size[1]))
    draw = ImageDraw.Draw(panel)
    for box, colour in zip(boxes, BOX_COLOURS, strict=True):
        ys, xs = sorted(box[0::2] * panel.height), sorted(box[1::2] * panel.width)
        draw.rectangle((xs[0], ys[0], xs[1], ys[1]), outline=colour, width=2)
    return panel


def draw_picture(
    photo: Image.Image, heading: str, credit: str, outcomes: list[Outcome]
) -> Image.Image:
    """Two rows of two captioned panels."""
    panels = [(photo, heading, credit)] + [
        (
            Image.fromarray(each.picture),
            f"examples/{each.name}.mlir",
            f"{each.cpu_ms:.2f} ms compiled, {each.interpreter_ms:.0f} ms interpreted",
        )
        for each in outcomes
    ]
    step_x, step_y = PANEL + MARGIN, PANEL + CAPTION + MARGIN
    picture = Image.new("RGB", (2 * step_x + MARGIN, 2 * step_y + MARGIN), "white")
    draw = ImageDraw.Draw(picture)
    for index, (panel, title, detail) in enumerate(panels):
        x, y = MARGIN + index % 2 * step_x, MARGIN + index // 2 * step_y
        draw.text((x, y), title, "black", ImageFont.load_default(22))
        draw.text((x, y + 30), detail, "#555555", ImageFont.load_default(15))
        picture.paste(
            panel, (x + (PANEL - panel.width) // 2, y + CAPTION + (PANEL - panel.height) // 2)
        )
    return picture


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photo", nargs="?", type=Path, help="a PNG or JPEG file")
    parser.add_argument("--build-dir", type=Path, required=True)
    options = parser.parse_args()
    photo = options.photo or Path(str(resources.files("skimage") / "data" / DEFAULT_PHOTO))
    credit = photo.name[:50] if options.photo else DEFAULT_CREDIT

    with tempfile.TemporaryDirectory() as scratch:
        tools = Tools(options.build_dir / "bin", Path(scratch))
        pixels = tools.decode(photo)
        height, width, _ = pixels.shape
        boxes, boxes_file = place_boxes(height, width), tools.scratch / "boxes.npy"
        np.save(boxes_file, boxes)
        before, after = tools.canonicalize(EXAMPLES / "letterbox.mlir")
        print(f"\n==> examples/letterbox.mlir, as written\n{before.strip()}")
        print(f"\n==> The same after --canonicalize\n{after.strip()}", flush=True)
        outcomes = [
            demonstrate(tools, "letterbox", [photo]),
            demonstrate(tools, "crop_boxes", [photo, boxes_file]),
            demonstrate(tools, "swirl", [photo]),
        ]

    print(f"\n==> {credit}, {width}x{height}")
    print_table(outcomes)
    heading = f"The photograph, {width}x{height}, and the boxes"
    path = options.build_dir / "demo.png"
    draw_picture(draw_photo(pixels, boxes), heading, credit, outcomes).save(path)
    print(f"\n==> Wrote {path}")


if __name__ == "__main__":
    main()
