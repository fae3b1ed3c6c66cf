"""Writes the graphs of graphs.test into a folder."""

import sys

import tensorflow as tf


def flatten(x):
    return tf.reshape(x, [tf.shape(x)[0], -1], name="flat")


def parts(x):
    return tf.math.lgamma(x), tf.math.top_k(x, 2, name="top")


def scale_rows(x):
    return tf.map_fn(lambda row: row * x[0], x)


def checked(x):
    tf.Assert(tf.shape(x)[0] > 0, ["no rows"])
    return x


for function in flatten, parts, scale_rows, checked:
    concrete = tf.function(function, autograph=False).get_concrete_function(
        tf.TensorSpec([None, 2, 3])
    )
    tf.io.write_graph(concrete.graph, sys.argv[1], f"{function.__name__}.pb", as_text=False)
