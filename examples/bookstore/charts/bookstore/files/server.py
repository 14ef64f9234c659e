"""GET /books lists the books, and POST /books adds one, given as JSON with a title."""

import json
import os
import socket
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, BinaryIO


def read_reply(stream: BinaryIO) -> Any:
    line = stream.readline().decode().strip()
    if line[:1] == "*":
        return [read_reply(stream) for _ in range(int(line[1:]))]
    if line[:1] == "$":
        return stream.read(int(line[1:]) + 2)[:-2].decode()
    if line[:1] not in ("+", ":"):
        raise ConnectionError(line or "the database hung up")
    return line[1:]


def ask(*command: str) -> Any:
    """The image has no Redis client, and these few lines spare the example an image of its own."""
    with socket.create_connection((os.environ["DATABASE"], 6379), 2) as line, line.makefile("rb") as stream:
        for words in (["AUTH", os.environ["PASSWORD"]], command):
            parts = (b"$%d\r\n%s\r\n" % (len(word.encode()), word.encode()) for word in words)
            line.sendall(b"*%d\r\n%s" % (len(words), b"".join(parts)))
            reply = read_reply(stream)
    return reply


class Books(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        try:
            self.answer(
                200, {"title": os.environ["TITLE"], "books": list(map(json.loads, ask("LRANGE", "books", "0", "-1")))}
            )
        except OSError as error:
            self.answer(503, {"error": str(error)})

    def do_POST(self) -> None:
        try:
            book = json.loads(self.rfile.read(min(int(self.headers["Content-Length"]), 2**16)))
            ask("RPUSH", "books", json.dumps({"title": str(book["title"]), "author": str(book.get("author", ""))}))
            self.answer(201, book)
        except (ValueError, KeyError, TypeError):
            self.answer(400, {"error": 'send JSON, as in {"title": "Emma"}'})
        except OSError as error:
            self.answer(503, {"error": str(error)})

    def answer(self, status: int, body: object) -> None:
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())


ThreadingHTTPServer(("", 8080), Books).serve_forever()
