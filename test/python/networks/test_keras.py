"""Keras's networks, with random weights, from frozen GraphDefs."""

import keras
import numpy as np
import pytest
import tensor_opt
import tensorflow as tf
from keras import applications, layers
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

from networks import assert_close

LONG = "MobileNetV3Small ResNet50V2 EfficientNetB0 DenseNet121 InceptionV3 Xception ConvNeXtTiny"


def calibrate(network, images):
    """Fits the batch norms to `images`, so that random weights give activations of usual size."""
    for layer in network.layers:
        if isinstance(layer, layers.BatchNormalization):
            layer.momentum = 0.0
    network(images, training=True)


def freeze(network, shape, folder):
    infer = tf.function(lambda x: network(x, training=False), autograph=False)
    concrete = infer.get_concrete_function(tf.TensorSpec(shape))
    frozen = convert_variables_to_constants_v2(concrete, lower_control_flow=False)
    return tf.io.write_graph(frozen.graph, str(folder), "model.pb", as_text=False)


def check(model, network, x):
    expected = network(x, training=False).numpy()
    assert expected.std() > 0.01, "the activations have died out"
    assert_close(model(x), expected)


@pytest.mark.parametrize(
    "name", ["MobileNetV2", *(pytest.param(name, marks=pytest.mark.long) for name in LONG.split())]
)
def test_application(name, rng, tmp_path):
    keras.utils.set_random_seed(0)
    shape = (224, 224, 3)
    network = getattr(applications, name)(
        input_shape=shape, weights=None, classifier_activation=None
    )
    images = rng.random((3, *shape), np.float32) * 255
    calibrate(network, images[1:])
    model = tensor_opt.compile(freeze(network, (1, *shape), tmp_path))
    check(model, network, images[:1])


def test_layers_on_images_of_any_size(devices, rng, tmp_path):
    keras.utils.set_random_seed(0)
    image = keras.Input((None, None, 3))
    x = layers.Conv2D(8, 3, 2, "same", activation="relu")(image)
    x = layers.BatchNormalization()(layers.SeparableConv2D(8, 3, padding="same")(x))
    x = layers.GroupNormalization(2)(layers.Conv2D(8, 3, padding="same", dilation_rate=2)(x))
    x = layers.AveragePooling2D(3, 1, "same")(layers.MaxPooling2D(2, padding="same")(x))
    x = layers.UpSampling2D()(layers.Conv2DTranspose(4, 3, 2, "same")(x))
    x = layers.LayerNormalization()(layers.Reshape((-1, 4))(x))
    network = keras.Model(image, layers.Dense(5)(layers.MultiHeadAttention(2, 3)(x, x) + x))
    calibrate(network, rng.random((2, 16, 16, 3), np.float32))
    path = freeze(network, image.shape, tmp_path)
    for device in devices:
        model = tensor_opt.compile(path, device)
        for size in (1, 12, 9), (2, 7, 14):
            x = rng.random((*size, 3), np.float32)
            check(model, network, x)
        assert model.compile_count <= 1
