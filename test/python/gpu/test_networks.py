"""Whole networks on each GPU."""

import functools
import re
import subprocess

import numpy as np
import pytest
import tensor_opt
import torch
from harness import BIN_DIR, assert_matches, run
from networks import assert_close

from .drivers import assemble
from .network import make_network


@functools.cache
def prepare(blocks=3):
    network, image = make_network(blocks)
    return torch.export.export(network, (image,)), image.numpy(), network(image).numpy()


def test_values_before_and_after_saving(gpu, tmp_path):
    program, image, expected = prepare()
    model = tensor_opt.compile(program, gpu)
    assert_close(model(image), expected)
    model.save(tmp_path / "network.so")
    del model
    assert_close(tensor_opt.load(tmp_path / "network.so")(image), expected)


def test_weights_are_uploaded_once_and_equal_layers_share_a_kernel(count, loaded_ptx):
    entries = set()
    for blocks in (3, 7):
        program, image, expected = prepare(blocks)
        model = tensor_opt.compile(program, "cuda")
        model(image)
        assert count()["upload"] > 2 * blocks
        assert_close(model(image), expected)
        assert count()["upload"] == 1
        (ptx,) = loaded_ptx.iterdir()
        entries.add(len(re.findall(r"\.entry", ptx.read_text())))
        assert assemble(ptx) == 0
        ptx.unlink()
    assert len(entries) == 1


def test_tensor_run(gpu, tmp_path):
    """Unlike the package, the tool has a shared LLVM in its process, beside the driver's."""
    program, image, expected = prepare()
    model, x, y = (tmp_path / name for name in ("network.mlir", "x.npy", "y.npy"))
    model.write_text(str(tensor_opt.import_model(program)))
    np.save(x, image)
    command = [BIN_DIR / "tensor-run", model, "--device", gpu, "--input", x, "--output", y]
    subprocess.run(command, check=True)
    assert_close(np.load(y), expected)


@pytest.mark.long
def test_more_layers_than_a_command_buffer_takes(gpu, rng):
    count, t = 1100, "tensor<20x20xf32>"
    x = expected = rng.random((20, 20), np.float32)
    lines = [f"func.func @main(%x0: {t}) -> {t} {{"]
    for k in range(count):
        shuffle = rng.permutation(np.eye(20, dtype="f4"))
        expected = expected @ shuffle
        lines.append(f'%w{k} = tx.constant dense<"0x{shuffle.tobytes().hex()}"> : {t}')
        lines.append(f"%x{k + 1} = tx.matmul %x{k}, %w{k} : {t}, {t} -> {t}")
    (actual,) = run("\n".join([*lines, f"return %x{count} : {t} }}"]), [x], gpu)
    assert_matches(actual, expected)
