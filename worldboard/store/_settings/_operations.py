"""How a site is watched."""

from worldboard._environment import FromEnvironment


class OperationSettings(FromEnvironment):
    pass
