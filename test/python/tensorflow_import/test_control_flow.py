"""Branches, loops, calls, tensor lists and assertions, against TensorFlow."""

import numpy as np
import pytest
import tensor_opt
import tensorflow as tf

from .graphs import check_function, trace

ROWS, COUNT = tf.TensorSpec([None, 3]), tf.TensorSpec([], tf.int32)
PROGRAMS = {}


def program(*ops):
    """Registers a function of a matrix and an integer, and the ops that it is there to test."""

    def register(function):
        PROGRAMS[function.__name__] = function, ops
        return function

    return register


@program("StatelessIf")
def branches_of_different_sizes(x, n):
    return tf.cond(n > 1, lambda: (x[1:], n), lambda: (tf.concat([x, -x], 1), 7 * n))


@program("StatelessIf")
def branch_that_fails_only_if_taken(x, n):
    return tf.cond(n > 3, lambda: tf.gather(tf.constant([1, 2]), [5]), lambda: tf.stack([n]))


@program("If", "Assert", "NoOp")
def guarded_assertion(x, n):
    tf.debugging.assert_less(tf.cast(n, tf.float32), 4.0, message="too many")
    return x + 1


@program("StatelessCase")
def switch_case(x, n):
    return tf.switch_case(n - 1, [lambda: x, lambda: x[::-1], lambda: x * 2, lambda: x[:, :1]])


@program("Case")
def case_with_an_assertion(x, n):
    def checked():
        tf.debugging.assert_greater(tf.size(x), 3)
        return -x

    return tf.switch_case(n, [lambda: x, checked])


@program("StatelessWhile")
def loop_that_grows(x, n):
    def step(i, rows):
        return i + 1, tf.concat([rows, x + tf.cast(i, tf.float32)], 0)

    invariants = [tf.TensorShape([]), tf.TensorShape([None, 3])]
    return tf.while_loop(lambda i, _: i < n, step, [0, x], invariants, maximum_iterations=4)


@program("StatelessWhile")
def loop_that_reads_a_constant_axis(x, n):
    axis = tf.constant(1)
    return tf.while_loop(lambda i, _: i < n, lambda i, y: (i + 1, tf.cumsum(y, axis)), [0, x])


@program("While")
def loop_with_an_assertion(x, n):
    def step(i, total):
        tf.debugging.assert_less(i, 3)
        return i + 1, total + x

    return tf.while_loop(lambda i, _: i < n, step, [0, x])


@program(*(f"TensorList{op}" for op in ("FromTensor", "Reserve", "GetItem", "SetItem", "Stack")))
def map_over_rows(x, n):
    def run(row):
        return row[::-1], tf.argmax(row, output_type=tf.int32) + n

    return tf.map_fn(run, x, fn_output_signature=(tf.float32, tf.int32))


@program("TensorListSetItem")
def nested_maps(x, n):
    return tf.map_fn(lambda row: tf.map_fn(lambda item: item * tf.reduce_max(row), row), x)


@program("TensorListSetItem")
def map_with_items_of_run_time_size(x, n):
    return tf.map_fn(lambda row: row[:n], tf.concat([x, tf.ones([1, 3])], 0))


@program("TensorListSetItem")
def scan_and_fold(x, n):
    zeros = tf.zeros([3])
    return tf.scan(tf.add, x, zeros), tf.foldl(tf.maximum, x, zeros)


@program("TensorListSetItem", "TensorListLength")
def array_that_grows(x, n):
    array = tf.TensorArray(tf.float32, 0, dynamic_size=True, element_shape=[3])
    _, array = tf.while_loop(
        lambda i, _: i < n, lambda i, rows: (i + 1, rows.write(2 * i, x[i])), [0, array]
    )
    return array.stack(), array.size()


@program("TensorListGetItem", "TensorListGather")
def items_that_were_never_set(x, n):
    array = tf.TensorArray(tf.float32, 4, element_shape=[3]).write(1, tf.reduce_sum(x, 0))
    return array.read(n), array.gather([1, n]), array.stack()


@program("TensorListConcatV2")
def array_that_is_concatenated(x, n):
    array = tf.TensorArray(tf.float32, 0, dynamic_size=True, element_shape=[None, 3])
    _, array = tf.while_loop(
        lambda i, _: i < n, lambda i, rows: (i + 1, rows.write(i, x + x[i])), [0, array]
    )
    typed = {"element_shape": [-1, 3], "element_dtype": tf.float32}
    both = tf.raw_ops.TensorListConcatV2(input_handle=array.flow, leading_dims=[], **typed)
    return array.concat(), both.lengths


@program("TensorListScatterIntoExistingList")
def array_that_is_scattered_into(x, n):
    places = (tf.range(tf.shape(x)[0]) * n) % 7
    return tf.TensorArray(tf.float32, 2).scatter(places, x).stack()


@program("TensorListStack")
def list_with_a_run_time_item_shape(x, n):
    typed = {"element_shape": [n], "element_dtype": tf.float32}
    empty = tf.raw_ops.TensorListReserve(num_elements=0, **typed)
    stated = {"element_shape": [n, -1], "element_dtype": tf.float32}
    full = tf.raw_ops.TensorListFromTensor(tensor=tf.stack([x, x]), element_shape=-1)
    return (
        tf.raw_ops.TensorListStack(input_handle=empty, **typed),
        tf.raw_ops.TensorListStack(input_handle=full, **stated),
    )


@program("EmptyTensorList", "TensorListPushBack")
def list_that_is_appended_to(x, n):
    def step(i, items):
        return i + 1, tf.raw_ops.TensorListPushBack(input_handle=items, tensor=tf.stack([i, n]))

    typed = {"element_shape": [2], "element_dtype": tf.int32}
    empty = tf.raw_ops.EmptyTensorList(max_num_elements=-1, **typed)
    _, items = tf.while_loop(lambda i, _: i < n, step, [0, empty])
    return tf.raw_ops.TensorListStack(input_handle=items, **typed)


@program("PartitionedCall")
def calls_with_several_outputs(x, n):
    @tf.function(autograph=False)
    def inner(values):
        distinct, inverse, counts = tf.unique_with_counts(tf.reshape(values, [-1]))
        return counts, inverse, distinct, *tf.math.top_k(values, 2)

    return inner(x), inner(tf.floor(x))


@program("StatefulPartitionedCall", "Assert")
def call_whose_assertion_nothing_reads(x, n):
    @tf.function(autograph=False)
    def inner(count, text):
        tf.Assert(count < 4, [text, count])

    inner(n, tf.constant("too many"))
    return x


@pytest.mark.parametrize("name", PROGRAMS)
def test_program(name, devices, rng, supports):
    function, ops = PROGRAMS[name]
    supports("tensorflow", *ops)
    calls = [
        (np.float32(rng.integers(-8, 9, (rows, 3)) / 4), np.int32(n))
        for rows in (0, 1, 4)
        for n in range(6)
    ]
    assert check_function(trace(function, ROWS, COUNT), calls, devices) >= set(ops)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (call_whose_assertion_nothing_reads, "assertion failed: too many"),
        (guarded_assertion, "assertion failed: too many Condition x < y did not hold"),
    ],
)
def test_an_assertion_has_the_graphs_message(function, message, device):
    model = tensor_opt.compile(trace(function, ROWS, COUNT), device)
    with pytest.raises(tensor_opt.Error, match=message):
        model(np.zeros((1, 3), np.float32), np.int32(9))


@pytest.mark.parametrize("dtype", [tf.float32, tf.int32])
@pytest.mark.parametrize("rank", [0, 1])
def test_conditions_that_are_no_booleans(dtype, rank, devices):
    def choose(condition):
        one, two = (trace(lambda k=k: tf.constant(k)) for k in (1, 2))
        branches = {"then_branch": one, "else_branch": two}
        return tf.raw_ops.StatelessIf(cond=condition, input=[], Tout=[tf.int32], **branches)

    values = [[0, -2], [[], [0], [0, 0]]][rank]
    calls = [(np.array(value, dtype.as_numpy_dtype),) for value in values]
    check_function(trace(choose, tf.TensorSpec([None] * rank, dtype)), calls, devices)
