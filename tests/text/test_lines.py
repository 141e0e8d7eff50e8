import io
import os

import pytest

from explorer.files.lines import read_lines
from tests.conftest import refusal


def lines(data):
    return [line for _, line in read_lines(io.BytesIO(data), "file")]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("last", [True, False])
def test_every_line_end_gives_the_same_lines(end, last):
    text = end.join(["猫", "", "A dog."]) + end * last
    assert lines(text.encode("utf-8-sig")) == ["猫", "", "A dog."]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r\r\n"])
def test_a_stray_cr_does_not_shift_the_later_lines(end):
    text = end.join(["Good\rmorning.", "Hello.", "Good\rnight."])
    assert lines(text.encode()) == ["Good morning.", "Hello.", "Good night."]


def test_other_unicode_line_breaks_stay_inside_their_line():
    assert lines("a\u2028b\x85c\fd".encode()) == ["a\u2028b\x85c\fd"]
    assert lines(b"") == []


def test_a_line_is_given_before_the_next_one_is_typed():
    reading, writing = os.pipe()
    with os.fdopen(reading, "rb", buffering=0) as pipe, os.fdopen(writing, "wb", buffering=0) as keyboard:
        keyboard.write(b"Good\rmorning.\n")
        assert next(read_lines(pipe, "pipe")) == (1, "Good morning.")


@pytest.mark.parametrize("end", [b"\n", b"\r"])
def test_another_encoding_is_refused_at_its_line(end):
    assert "line 2" in str(refusal(lines, b"cat" + end + "猫".encode("cp932") + end))
