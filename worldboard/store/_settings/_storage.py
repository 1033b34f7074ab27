"""How blobs are kept and collected."""

from worldboard._environment import FromEnvironment


class StorageSettings(FromEnvironment):
    pass
