"""Launches that overlap must give the results of running in order."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import assert_matches

import cvcl as cv
from cvcl.engine import steps
from cvcl.runtime import queues, selection


class Queue:
    """Stands in for an in-order queue. `before` holds the commands that its next one must wait for."""

    def __init__(self, done):
        self.before, self.done = set(), done

    def flush(self):
        pass

    def finish(self):
        self.done |= self.before


class Driver:
    def __init__(self):
        self.done = set()

    def CommandQueue(self, _):
        return Queue(self.done)

    def enqueue_marker(self, queue):
        return set(queue.before)

    def enqueue_barrier(self, queue, markers):
        queue.before.update(*markers)


BUFFERS = [object() for _ in range(7)]
launches = st.tuples(st.lists(st.sampled_from(BUFFERS), min_size=1, max_size=3), st.integers(1, 2), st.booleans())


def played(commands):
    """Each command's queue, buffers, written buffers, and the commands that have ended when it starts."""
    driver, log = Driver(), []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(queues, "cl", driver)
        patch.setattr(queues, "PATIENCE_AFTER_CLASH", 2)
        own = queues.Queues(None, True)
        for at, command in enumerate([([object()], 1, True) for _ in range(queues.PATIENCE)] + commands):
            if command == "finish":
                own.finish()
                assert driver.done == set(range(at))
                driver.done.add(at)
                log.append((own.main, set(), set(), set()))
                continue
            if isinstance(command, str):
                queue, used, written = getattr(own, command)(), BUFFERS, BUFFERS
            else:
                used, count, is_long = command
                written = used[:count]
                queue = own.for_launch(used, range(len(written))) if is_long or own.marks else own.main
            log.append((queue, set(used), set(written), queue.before | driver.done))
            queue.before.add(at)
    return log


@settings(max_examples=300)
@given(st.lists(st.lists(launches, max_size=25) | st.sampled_from([["joined"], ["finish"]]), max_size=6))
def test_commands_that_share_a_written_buffer_keep_their_order(series):
    log = played([command for commands in series for command in commands])
    for at, (_, used, written, ended) in enumerate(log):
        clashing = {other for other, each in enumerate(log[:at]) if used & each[2] or written & each[1]}
        assert clashing <= ended


def test_independent_launches_alternate_and_a_chain_does_not():
    a, b, source = BUFFERS[:3]
    apart = [each[0] for each in played([([a, source], 1, True), ([b, source], 1, True)] * 3)[-6:]]
    assert apart[0] is not apart[1] and apart == apart[:2] * 3
    assert len({each[0] for each in played([([a, b], 1, True), ([b, a], 1, True)] * 3)[-6:]}) == 1


def test_a_queue_that_was_handed_out_takes_everything():
    log = played(["handed_out", *[([each], 1, True) for each in BUFFERS * 3]])
    assert len({each[0] for each in log[queues.PATIENCE :]}) == 1


@pytest.fixture
def overlapping(monkeypatch):
    """Any device, overlapping whatever it may. Gives the queues that launches took."""
    device, taken = selection.current(), []
    device.finish()
    own = queues.Queues(device.context, True)
    choose = own.for_launch
    monkeypatch.setattr(own, "for_launch", lambda *args: taken.append(choose(*args)) or taken[-1])
    monkeypatch.setattr(device, "queues", own)
    monkeypatch.setattr(queues, "PATIENCE_AFTER_CLASH", 1)
    monkeypatch.setattr(steps, "_LONG_BYTES", 0)
    yield taken
    device.finish()


def test_a_tangle_of_calls_gives_the_results_of_their_order(overlapping, random_image, rng):
    # The plans of other tests are marked as short, so this size is its own. A GPU needs more work to fall behind.
    side = 301 if selection.current().is_cpu else 3001
    expected = [random_image((side, side)) for _ in range(6)]
    images = [cv.UMat(each) for each in expected]
    calls = [(rng.integers(4), *rng.integers(6, size=3)) for _ in range(150)]
    for kind, to, a, b in calls:
        if kind == 0:
            cv.bitwise_xor(images[a], images[b], images[to])
        elif kind == 1:
            cv.bitwise_not(images[a][1:], images[to][:-1])
        else:
            images[to] = cv.transpose(images[a]) if kind == 2 else cv.flip(images[a], 1)
    for kind, to, a, b in calls:
        if kind == 0:
            expected[to] = expected[a] ^ expected[b]
        elif kind == 1:
            expected[to] = np.vstack([~expected[a][1:], expected[to][-1:]])
        else:
            expected[to] = expected[a].T if kind == 2 else expected[a][:, ::-1]
    assert len(set(overlapping)) == 2
    for image, each in zip(images, expected, strict=True):
        assert_matches(image, each)


def test_kernels_that_work_in_shared_memory_do_not_overlap(overlapping, random_image):
    side = 303 if selection.current().is_cpu else 3003
    hosts = [random_image((side, side)) // divisor for divisor in (1, 2, 3)]
    images = [cv.UMat(each) for each in hosts] * 10
    for _ in range(2):
        # Histograms meet in a table, and reductions in the device's scratch. The first round fills the pool.
        counts = [cv.calcHist([each], [0], None, [256], [0, 256]) for each in images]
        stretched = [cv.normalize(each, None, 0, 255, cv.NORM_MINMAX) for each in images]
        for at, host in enumerate(hosts):
            for count, result in zip(counts[at::3], stretched[at::3], strict=True):
                assert_matches(count.get().ravel(), np.bincount(host.ravel(), minlength=256).astype(np.float32))
                assert_matches(result, np.rint(host * (255 / host.max())).astype(np.uint8), max_diff=1)
        del counts, stretched
