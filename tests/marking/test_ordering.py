"""Similar answers come up together."""

import random

from hatmatrix.marking.ordering import order_by_similarity

TOPICS = [
    "weight confounds the comparison between gearboxes",
    "the outlier pulls the mean above the median",
    "residuals fan out so variance is not constant",
]


def test_each_topic_is_one_run():
    rng = random.Random(0)
    topics = [rng.randrange(len(TOPICS)) for _ in range(60)]
    texts = [" ".join(rng.sample(TOPICS[topic].split(), 5)) for topic in topics]
    ordered = [topics[index] for index in order_by_similarity(texts)]
    assert sorted(ordered) == sorted(topics)
    assert sum(a != b for a, b in zip(ordered, ordered[1:], strict=False)) == len(TOPICS) - 1


def test_blank_answers_can_be_ordered():
    assert sorted(order_by_similarity(["", " ", "", "?"])) == [0, 1, 2, 3]
