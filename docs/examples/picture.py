"""Draws a tour of cities that crowd into the letters of a word: python picture.py FILE.png"""

import sys

import lehr
import numpy as np
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.textpath import TextPath

word = TextPath((0, 0), "lehr", size=40, prop=FontProperties(weight="bold"))
(left, bottom), (right, top) = word.get_extents().padded(5).get_points()


def scatter(count: int) -> np.ndarray:
    """Evenly spread points, from Roberts's R2 sequence, with a little jitter."""
    points = np.arange(count)[:, None] * [0.7548776662, 0.5698402910]
    points += np.random.default_rng(1).normal(0, 0.2 / np.sqrt(count), points.shape)
    square = points % 1 * (right - left) + (left, bottom)
    return np.asarray(square[square[:, 1] < top])


def in_word(points: np.ndarray) -> np.ndarray:
    """The even-odd rule, which leaves the eye of the e open."""
    outlines = [Path(outline) for outline in word.to_polygons()]
    return np.asarray(sum(outline.contains_points(points) for outline in outlines) % 2 == 1)


dense, sparse = scatter(36000), scatter(3000)
cities = np.vstack((dense[in_word(dense)], sparse[~in_word(sparse)]))
figure = lehr.plot.figure(lehr.tsp(cities, time=1, seed=1), ["tour"])
figure.axes[0].set_axis_off()
figure.axes[0].set_title("")
figure.axes[0].margins(0.01)
figure.set_size_inches(8, 3.5)
figure.savefig(sys.argv[1], dpi=110)
