import numpy as np
import pytest

from gestured.evaluation.charts import render
from gestured.evaluation.model_plot import plot_model
from gestured.simulation import Person, perform
from gestured.training.train import train


def drawn(gesture, kind):
    take = perform(1, 25, gestures=[gesture], person=Person(), everyday=0)
    model = train([take], kind=kind, states=5).models[gesture]
    figure = plot_model(gesture, model, model.variants[0])
    assert render(figure, "png").startswith(b"\x89PNG")
    return model, model.variants[0], {axes.get_title(): axes for axes in figure.axes}


@pytest.mark.parametrize("kind", ["linear", "neural"])
def test_the_curves_are_the_means_from_the_lowest_theta_to_the_highest(kind):
    model, variant, panels = drawn("size", kind)
    (size,) = model.parameters
    for column, feature in enumerate(variant.features):
        for line, value in ((0, size.low), (-1, size.high)):
            expected = variant.chain.emissions.mean(np.array([value]))[:, column]
            assert panels[feature].lines[line].get_ydata() == pytest.approx(expected)


def test_a_categorical_swipe_to_the_left_shows_as_negative_x():
    _, variant, panels = drawn("swipe_left", "categorical")
    sideways = next(feature for feature in variant.features if feature.endswith(".vx"))
    negative, still, positive = (bars.datavalues for bars in panels[sideways].containers)
    assert negative + still + positive == pytest.approx(1)
    assert negative.mean() > 0.5 > positive.mean()
