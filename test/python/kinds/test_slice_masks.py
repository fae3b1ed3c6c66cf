"""Every short spec of ranges, indices, new axes and an ellipsis, against TensorFlow."""

import itertools

import numpy as np
import pytest
import tensor_opt
import tensorflow as tf
from tensorflow_import.graphs import DYNAMIC, STATIC, assert_all_match, build, evaluate

MASKS = "begin_mask", "end_mask", "ellipsis_mask", "new_axis_mask", "shrink_axis_mask"
# An entry is its begin, end and stride, and its bit of each mask.
ENTRIES = (
    (1, 3, 1, 0, 0, 0, 0, 0),
    (0, 0, -1, 1, 1, 0, 0, 0),
    (-1, 0, 1, 0, 0, 0, 0, 1),
    (0, 0, 1, 0, 0, 0, 1, 0),
    (0, 0, 1, 0, 0, 1, 0, 0),
)
# Axes of one size, so that only values tell them apart.
CUBES = [np.arange(3**rank, dtype=np.int32).reshape([3] * rank) for rank in range(4)]


def make_slice(spec):
    columns = np.array(spec, np.int32).reshape(-1, 8).T
    masks = {
        name: sum(int(bit) << k for k, bit in enumerate(bits))
        for name, bits in zip(MASKS, columns[3:], strict=True)
    }
    begin, end, strides = columns[:3]
    return lambda x: tf.raw_ops.StridedSlice(
        input=x, begin=begin, end=end, strides=strides, **masks
    )


def check(specs, x, form, device):
    """The valid specs share one graph."""
    cases = [(cut, evaluate(cut, [x])) for cut in map(make_slice, specs)]
    valid = [(cut, results[0]) for cut, results in cases if results is not None]
    graph, outputs = build(lambda x: [cut(x) for cut, _ in valid], [x], [form])
    module = tensor_opt.import_model(graph, outputs=outputs)
    for version in (module, module.run_passes("tx-simplify")):
        assert_all_match(tensor_opt.compile(version, device)(x), [y for _, y in valid])
    for cut in (cut for cut, results in cases if results is None):
        graph, outputs = build(cut, [x], [form])
        with pytest.raises(tensor_opt.Error, match="strided_slice"):
            tensor_opt.compile(graph, device, outputs)(x)


def list_specs(longest):
    return [spec for n in range(longest + 1) for spec in itertools.product(ENTRIES, repeat=n)]


@pytest.mark.parametrize("form", [STATIC, DYNAMIC])
@pytest.mark.parametrize("x", CUBES, ids=lambda x: f"rank{x.ndim}")
def test_every_short_spec(x, form, request):
    is_long = request.config.getoption("long")
    check(list_specs(4 if is_long else 3), x, form, "interpreter")


def test_specs_of_two_entries_on_each_device(device):
    check(list_specs(2), CUBES[3], DYNAMIC, device)


@pytest.mark.parametrize("stride", [1, -1])
def test_every_combination_of_bits_on_one_entry(stride):
    entries = [(1, 2, stride, *bits) for bits in itertools.product((0, 1), repeat=5)]
    check([(entry, ENTRIES[0]) for entry in entries], CUBES[3], DYNAMIC, "interpreter")
