"""How the slowest statements of several servers become one list."""

from plugins.modules.mysql_statement_info import ranked


def row(digest, milliseconds, database="shop"):
    return {"digest": digest, "database": database, "text": f"SELECT {digest}", "milliseconds": milliseconds}


def test_each_statement_is_listed_once_with_its_slowest_time():
    rows = [row("a", 12345), row("b", 160, None), row("a", 130), row("c", 100)]
    assert ranked(rows, 2) == [row("a", 10000), {"digest": "b", "text": "SELECT b", "milliseconds": 200}]


def test_statements_of_about_one_speed_keep_their_order():
    assert ranked([row("a", 2010), row("b", 2020)], 1) == ranked([row("b", 2020), row("a", 2300)], 1)
