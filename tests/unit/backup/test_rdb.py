"""Finding the data that modules keep outside keys."""

import pytest

from rolecall_jobs.redis.rdb import RdbCheck, module_data

HEAD, END = b"REDIS0012\xfa\x09redis-ver\x057.4.7", b"\xff" + bytes(8)
INDEXES = b"\xf7\x81" + bytes.fromhex("7edfe29dd7b1d001") + b"\x02\x01" + b"\x05\x08products\x00"


def test_a_record_is_found_with_the_name_of_its_type():
    assert module_data(HEAD + END) == set()
    assert module_data(HEAD + INDEXES + END) == {("ft_index0", INDEXES)}


@pytest.mark.parametrize("size", [1, 5, 11, 1000])
def test_a_record_is_noticed_however_the_file_is_cut_into_chunks(size):
    for content in (HEAD + END, HEAD + INDEXES + END):
        check = RdbCheck()
        for start in range(0, len(content), size):
            check.write(content[start : start + size])
        assert check.may_have_module_data == (INDEXES in content) and check.problem() is None
