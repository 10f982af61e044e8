"""One list of example calls, which covers every public function. The tests of the whole API are driven from it.

Each family has a file here. An example is data, so that those tests can vary its arrays and spoil its arguments.
"""

import importlib
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import reduce

import numpy as np
from support import random_array


@dataclass(frozen=True)
class Input:
    """Stands for an array argument: `make(rng, rows, cols)` gives one for a frame whose sides are even."""

    make: Callable


def noise(cn=1, dtype=np.uint8):
    return Input(lambda rng, rows, cols: random_array(rng, (rows, cols, cn)[: 2 + (cn > 1)], dtype))


BGR, GRAY, FLOAT = noise(3), noise(), noise(1, np.float32)
MASK = Input(lambda rng, rows, cols: (rng.random((rows, cols)) < 0.5).astype(np.uint8) * 255)


@dataclass
class Example:
    """`cv.<name>(*args, **kwargs)`. A name may be dotted: "dnn.conv2d", or "UMat.convertTo" with the UMat first."""

    name: str
    args: tuple
    kwargs: dict
    max_diff: float = 0
    rtol: float = 0
    # cv2 has no such function, or gives another answer by design.
    not_in_cv2: bool = False
    # Positions of the arguments that it changes in place.
    writes: tuple = field(default_factory=tuple)
    random: bool = False
    # One of numpy's operations, which raises what numpy does.
    numpys: bool = False

    def where(self, **traits):
        for name, value in traits.items():
            assert hasattr(self, name)
            setattr(self, name, value)
        return self

    def function(self, cv):
        return reduce(getattr, self.name.split("."), cv)


EXAMPLES = []


def example(name, /, *args, **kwargs):
    """Add a call. An `Input` may stand anywhere among the arguments, also inside a list."""
    EXAMPLES.append(Example(name, args, kwargs))
    return EXAMPLES[-1]


for module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{module.name}")
