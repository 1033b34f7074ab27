"""How often one caller may ask."""

from worldboard._environment import FromEnvironment


class RateSettings(FromEnvironment):
    pass
