"""Whole networks on each GPU."""

import functools
import re

import pytest
import tensor_opt
import torch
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


@pytest.mark.long
def test_more_launches_than_one_batch_of_vulkans_holds(gpu):
    program, image, expected = prepare(1100)
    assert_close(tensor_opt.compile(program, gpu)(image), expected)
