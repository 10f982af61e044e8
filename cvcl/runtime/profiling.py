"""`cv.profile()`: what was launched, built, allocated and transferred."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple


class Launch(NamedTuple):
    """One kernel launch. `stages` names the device functions in it, in order."""

    stages: tuple[str, ...]
    work_items: int
    seconds: float


class Build(NamedTuple):
    """One program build."""

    stages: tuple[str, ...]
    seconds: float


class Transfer(NamedTuple):
    """Pixels that went to the device ("upload") or came from it ("download")."""

    direction: str
    nbytes: int


@dataclass(eq=False)
class Profile:
    """The records of one `cv.profile()` block, from all threads. `allocations` holds the sizes of new buffers."""

    launches: list[Launch] = field(default_factory=list)
    builds: list[Build] = field(default_factory=list)
    transfers: list[Transfer] = field(default_factory=list)
    allocations: list[int] = field(default_factory=list)

    def __str__(self) -> str:
        rows = [("launch", f"{each.seconds * 1e6:,.0f} us", " + ".join(each.stages)) for each in self.launches]
        rows += [("build", f"{each.seconds * 1e3:,.0f} ms", " + ".join(each.stages)) for each in self.builds]
        rows += [(each.direction, f"{each.nbytes:,} B", "") for each in self.transfers]
        rows += [("allocate", f"{size:,} B", "") for size in self.allocations]
        rows.insert(0, ("event", "cost", "stages"))
        return "\n".join(f"{event:<9}{cost:>16}  {stages}".rstrip() for event, cost, stages in rows)


active: list[Profile] = []


@contextmanager
def profile() -> Iterator[Profile]:
    """Record launches, builds, transfers and allocations. Each launch is waited for, so that it can be timed."""
    records = Profile()
    active.append(records)
    try:
        yield records
    finally:
        active.remove(records)


def note_transfer(direction: str, nbytes: int) -> None:
    for records in active:
        records.transfers.append(Transfer(direction, nbytes))
