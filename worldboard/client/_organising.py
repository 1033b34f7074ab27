"""An organiser's calls."""

from worldboard.client._connection import Connection


class OrganiserCalls(Connection):
    pass
