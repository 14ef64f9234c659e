"""The local port through which mysql_call reaches a pod."""

import socket

import pytest

from plugins.plugin_utils.local_port import HOST, LocalPort


def test_it_relays_both_ways_and_closes_with_its_block():
    near, server = socket.socketpair()
    with server:
        with LocalPort(lambda: near, 60) as port:
            client = socket.create_connection((HOST, port.number))
            server.sendall(b"greeting")
            assert client.recv(99) == b"greeting"
            client.sendall(b"login")
            assert server.recv(99) == b"login"
        with client:
            assert (client.recv(99), server.recv(99), port.problem) == (b"", b"", "")
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection((HOST, port.number))


def test_a_server_that_never_answers_is_given_up():
    near, server = socket.socketpair()
    with server, LocalPort(lambda: near, 1) as port, socket.create_connection((HOST, port.number)) as client:
        assert client.recv(99) == b""
    assert port.problem == "no result within 1 s"


def test_it_keeps_why_the_pod_cannot_be_reached():
    def connect():
        raise ConnectionError("the API server answered 403")

    with LocalPort(connect, 60) as port, socket.create_connection((HOST, port.number)) as client:
        assert client.recv(99) == b""
    assert "403" in port.problem
