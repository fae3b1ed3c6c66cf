"""examples/detect.py, with trained weights, against Hugging Face's own pre- and postprocessing."""

import re
import runpy
import sys

import numpy as np
import pytest
import skimage.data
import torch
from harness import ROOT
from PIL import Image


def detect(monkeypatch, *arguments):
    monkeypatch.setattr(sys, "argv", ["detect.py", *map(str, arguments)])
    runpy.run_path(str(ROOT / "examples/detect.py"), run_name="__main__")


def detect_in_pytorch(photo, size):
    from transformers import DetrForObjectDetection, DetrImageProcessor

    name = "facebook/detr-resnet-50"
    processor = DetrImageProcessor.from_pretrained(name)
    network = DetrForObjectDetection.from_pretrained(name).eval()
    size = {"shortest_edge": size, "longest_edge": 1333}
    with torch.no_grad():
        outputs = network(**processor(photo, size=size, return_tensors="pt"))
    (found,) = processor.post_process_object_detection(outputs, 0.9, [photo.shape[:2]])
    return [network.config.id2label[k] for k in found["labels"].tolist()], found["boxes"].numpy()


@pytest.mark.parametrize("size", [400, pytest.param(800, marks=pytest.mark.long)])
def test_finds_and_draws_what_pytorch_finds(size, tmp_path, monkeypatch, capsys):
    detect(monkeypatch, "--size", size, "--output", tmp_path / "objects.png")
    found = re.findall(r"^(.+) \d\.\d\d at (.+)$", capsys.readouterr().out, re.MULTILINE)
    boxes = np.array([box.split(", ") for _, box in found], float)

    photo = skimage.data.coffee()
    names, expected = detect_in_pytorch(photo, size)
    assert {"cup", "spoon"} <= set(names)
    assert [name for name, _ in found] == names
    # The processor rounds the resized photograph to bytes.
    np.testing.assert_allclose(boxes, expected, rtol=0, atol=1)

    is_drawn = (np.asarray(Image.open(tmp_path / "objects.png")) != photo).any(axis=2)
    left, top, right, bottom = boxes[names.index("cup")].astype(int)
    assert is_drawn[top:bottom, [left + 1, right - 1]].mean() > 0.95
    assert is_drawn.mean() < 0.2


def test_refuses_a_broken_photograph(tmp_path, monkeypatch):
    (tmp_path / "photo.jpg").write_text("not an image")
    with pytest.raises(SystemExit, match=r"error: .*photo\.jpg"):
        detect(monkeypatch, tmp_path / "photo.jpg", "--output", tmp_path / "objects.png")
    assert not (tmp_path / "objects.png").exists()
