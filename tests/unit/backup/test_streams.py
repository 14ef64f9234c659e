"""The stages between etcd's socket and the storage keep every byte and every error."""

import itertools
import threading

import pytest
from hyperframe.frame import DataFrame, Frame, PingFrame
from hypothesis import given
from hypothesis import strategies as st

from rolecall_jobs import read_ahead
from rolecall_jobs.errors import JobError
from rolecall_jobs.etcd.frames import Joiner
from rolecall_jobs.storage import CHUNK

FLAGS = st.sampled_from([(), (), ("END_STREAM",), ("PADDED",)])
DATA_FRAMES = st.builds(DataFrame, st.sampled_from([1, 3]), st.binary(max_size=20), flags=FLAGS)


def meaning(wire):
    """Each byte of data with its stream, and each frame of another kind or with flags, as hyperframe reads them."""
    found, rest = [], memoryview(wire)
    while rest:
        frame, length = Frame.parse_frame_header(rest[:9])
        body, rest = bytes(rest[9 : 9 + length]), rest[9 + length :]
        is_plain = isinstance(frame, DataFrame) and not frame.flags
        found += [(frame.stream_id, byte) for byte in body] if is_plain else [(repr(frame), body)]
    return found


@given(st.lists(DATA_FRAMES | st.just(PingFrame())), st.lists(st.integers(0, 300), max_size=6))
def test_joined_frames_mean_the_same_however_they_arrive(frames, cuts):
    wire, joiner = b"".join(frame.serialize() for frame in frames), Joiner()
    pieces = [wire[start:end] for start, end in itertools.pairwise([0, *sorted(cuts), None])]
    assert meaning(b"".join(map(joiner.joined, pieces))) == meaning(wire)


def test_adjacent_data_becomes_one_frame():
    wire = DataFrame(1, b"ab").serialize() + DataFrame(1, b"c").serialize()
    assert Joiner().joined(wire) == DataFrame(1, b"abc").serialize()


def test_reading_ahead_keeps_the_order_and_the_last_short_block():
    chunks = [bytes([number]) * (CHUNK // 3) for number in range(50)]
    assert b"".join(read_ahead.blocks(chunks)) == b"".join(chunks)


def test_an_error_of_the_source_reaches_the_caller():
    def breaking():
        yield bytes(CHUNK)
        raise JobError("the source died")

    with pytest.raises(JobError, match="the source died"):
        list(read_ahead.blocks(breaking()))


def test_a_caller_that_stops_early_ends_the_thread_after_a_bounded_read():
    readers = []

    def source():
        for _ in range(100):
            readers.append(threading.current_thread())
            yield bytes(CHUNK)

    blocks = read_ahead.blocks(source())
    next(blocks)
    blocks.close()
    readers[0].join(60)
    assert not readers[0].is_alive() and len(readers) <= 10
