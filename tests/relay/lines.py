"""A gateway whose line hands each connection to a function of the test's."""

from contextlib import suppress


def echo(connection):
    while data := connection.recv(65536):
        connection.sendall(data)


class FakeLine:
    def __init__(self, answer=echo):
        self.answer = answer
        self.turn, self.waiting, self.fault, self.closed = 0, False, None, False
        self.exchanges, self.cost = [], {}

    def open(self, hidden):
        self.hidden = hidden
        return self

    def environment(self, base_url):
        return {"BASE_URL": base_url}

    def serve(self, connection):
        with connection, suppress(OSError):
            self.answer(connection)

    def renew(self):
        pass

    def check(self):
        if self.fault:
            raise self.fault

    def redact(self, data):
        return data.replace(b"private thought", b"[thinking]")

    def close(self):
        self.closed = True
