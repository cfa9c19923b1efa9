"""Short words for the random choices that shape families make."""

import math
import random
from typing import TypeVar

import numpy as np

from vrsketch.geometry.arrays import Array

T = TypeVar("T")


class Dice(random.Random):
    def __call__(self, low: float, high: float) -> float:
        return self.uniform(low, high)

    def log(self, low: float, high: float) -> float:
        """As likely to halve as to double."""
        return math.exp(self(math.log(low), math.log(high)))

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def maybe(self, probability: float, low: float, high: float) -> float:
        """A number in the range with this probability, and else zero."""
        return self(low, high) if self.chance(probability) else 0.0

    def pick(self, *options: T) -> T:
        return self.choice(options)

    def several(self, count: int, low: float, high: float) -> Array:
        return np.array([self(low, high) for _ in range(count)])
