"""Random nests of tf.cond and tf.while_loop with tensor arrays, against TensorFlow."""

import tensor_opt
import tensorflow as tf
from flow_programs import REGISTERS, for_random_programs, spell
from harness import assert_matches


class TensorFlow:
    """Spells a program of flow_programs."""

    def constant(self, entries):
        return tf.constant(entries, tf.int32)

    def reverse(self, x):
        return tf.reverse(x, [0])

    def shrink(self, x):
        return x[tf.size(x) // 2 :]

    def add(self, x, y):
        return x + y[0] % 5

    def grow(self, x, y):
        return tf.concat([x, y[:1]], 0)

    def update(self, x, y):
        return tf.tensor_scatter_nd_update(x, [[0]], y[-1:])

    def branch(self, x, on_odd, on_even):
        return tf.cond(tf.equal(x[0] % 2, 1), on_odd, on_even)

    def loop(self, x, registers, body, counted):
        count = x[0] % 4

        def step(index, firsts, carried):
            results = body(carried)
            return index + 1, firsts.write(index, results[0][0]), results

        _, firsts, results = tf.while_loop(
            lambda index, *_: True if counted else index < count,
            step,
            (0, tf.TensorArray(tf.int32, count, element_shape=[]), registers),
            (tf.TensorShape([]), tf.TensorShape(None), [tf.TensorShape([None])] * REGISTERS),
            maximum_iterations=count if counted else None,
        )
        return list(results), firsts.stack()


def test_random_programs(request, devices):
    specs = [tf.TensorSpec([size], tf.int32) for size in (3, None, None)]

    @for_random_programs(request.config, 15)
    def check(program, sets):
        function = tf.function(
            lambda *inputs: spell(TensorFlow(), program, inputs), autograph=False
        ).get_concrete_function(*specs)
        models = [tensor_opt.compile(function, device) for device in devices]
        for inputs in sets:
            expected = function(*map(tf.constant, inputs))
            for model in models:
                for actual, wanted in zip(model(*inputs), expected, strict=True):
                    assert_matches(actual, wanted.numpy())

    check()
