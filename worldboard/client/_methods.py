"""A method's profile across benchmarks."""

from worldboard.client._connection import Connection


class MethodCalls(Connection):
    pass
