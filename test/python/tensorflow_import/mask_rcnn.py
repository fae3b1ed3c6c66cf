"""The layers of Mask R-CNN that have no weights. Boxes are `y1, x1, y2, x2` in [0, 1]."""

import tensorflow as tf

PROPOSALS, DETECTIONS = 24, 10


def refine(boxes, deltas):
    deltas *= [0.1, 0.1, 0.2, 0.2]
    sides = boxes[:, 2:] - boxes[:, :2]
    centers = boxes[:, :2] + (0.5 + deltas[:, :2]) * sides
    sides *= tf.exp(deltas[:, 2:])
    return tf.clip_by_value(tf.concat([centers - sides / 2, centers + sides / 2], 1), 0.0, 1.0)


def pad_rows(rows, count):
    return tf.pad(rows, [[0, count - tf.shape(rows)[0]], [0, 0]])


def propose(scores, deltas, anchors):
    def run(image):
        scores, deltas = image
        top = tf.math.top_k(scores[:, 1], tf.minimum(60, tf.shape(anchors)[0]))
        boxes = refine(tf.gather(anchors, top.indices), tf.gather(deltas, top.indices))
        kept = tf.image.non_max_suppression(boxes, top.values, PROPOSALS, 0.4)
        return pad_rows(tf.gather(boxes, kept), PROPOSALS)

    return tf.map_fn(run, (scores, deltas), fn_output_signature=tf.float32)


def pool(boxes, *pyramid):
    y1, x1, y2, x2 = tf.unstack(boxes, axis=2)
    octaves = tf.math.log(tf.sqrt((y2 - y1) * (x2 - x1)) / 0.1) / tf.math.log(2.0)
    level = tf.minimum(len(pyramid) - 1, tf.maximum(0, tf.cast(tf.round(octaves), tf.int32)))
    crops, places = [], []
    for k, features in enumerate(pyramid):
        chosen = tf.where(level == k)
        picked = tf.stop_gradient(tf.gather_nd(boxes, chosen))
        images = tf.cast(chosen[:, 0], tf.int32)
        crops.append(tf.image.crop_and_resize(features, picked, images, (3, 3)))
        places.append(tf.cast(chosen, tf.int32))
    places, crops = tf.concat(places, 0), tf.concat(crops, 0)
    order = tf.argsort(places[:, 0] * 100000 + places[:, 1])
    shape = tf.concat([tf.shape(boxes)[:2], tf.shape(crops)[1:]], 0)
    return tf.reshape(tf.gather(crops, order), shape)


def detect(rois, probabilities, deltas):
    def run(image):
        rois, probabilities, deltas = image
        labels = tf.argmax(probabilities, 1, tf.int32)
        places = tf.stack([tf.range(tf.shape(rois)[0]), labels], 1)
        scores = tf.gather_nd(probabilities, places)
        boxes = refine(rois, tf.gather_nd(deltas, places))
        candidates = tf.where((labels > 0) & (scores >= 0.7))[:, 0]

        def suppress(label):
            members = tf.boolean_mask(candidates, tf.gather(labels, candidates) == label)
            kept = tf.image.non_max_suppression(
                tf.gather(boxes, members), tf.gather(scores, members), DETECTIONS, 0.3
            )
            gap = DETECTIONS - tf.size(kept)
            kept = tf.pad(tf.gather(members, kept), [[0, gap]], constant_values=-1)
            kept.set_shape([DETECTIONS])
            return kept

        present, _ = tf.unique(tf.gather(labels, candidates))
        kept = tf.reshape(tf.map_fn(suppress, present, fn_output_signature=tf.int64), [-1])
        kept = tf.gather(kept, tf.where(kept > -1)[:, 0])
        best = tf.math.top_k(tf.gather(scores, kept), tf.minimum(tf.size(kept), DETECTIONS))
        kept = tf.gather(kept, best.indices)
        label = tf.cast(tf.gather(labels, kept), tf.float32)
        columns = [tf.gather(boxes, kept), label[..., None], best.values[..., None]]
        return pad_rows(tf.concat(columns, 1), DETECTIONS)

    return tf.map_fn(run, (rois, probabilities, deltas), fn_output_signature=tf.float32)
