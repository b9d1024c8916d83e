"""The random state."""

from __future__ import annotations

import operator
from dataclasses import dataclass
from threading import Lock

from ._errors import InvalidError


@dataclass
class Rng:
    """The whole state of the generator. A call advances offset by its number of elements.

    A copy or a pickle is a checkpoint. Threads that share one take turns, so no two draw the same
    numbers.
    """

    seed: int
    stream: int = 0
    offset: int = 0

    def __post_init__(self) -> None:
        self._lock = Lock()
        self._words()

    def __reduce__(self) -> tuple[type[Rng], tuple[int, ...]]:
        return Rng, self._words()

    def _words(self) -> tuple[int, ...]:
        words = tuple(map(operator.index, (self.seed, self.stream, self.offset)))
        if min(words) < 0 or max(words) >= 1 << 64:
            raise InvalidError(f"the numbers of {self} must be from 0 to 2^64 - 1")
        return words
