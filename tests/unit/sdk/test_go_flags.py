from rolecall.sdk import go_flags


def test_flags_may_be_written_as_for_a_go_program():
    given = [
        "run",
        "--enable-leader-election=True",
        "--inject-owner-ref=false",
        "--metrics-addr",
        "0",
        "--selector=a=true",
    ]
    assert go_flags.translated(given)[1:] == [
        "--leader-elect",
        "--no-inject-owner-ref",
        "--metrics-bind-address",
        "0",
        "--selector=a=true",
    ]
