"""Who may sign up, and how people log in."""

from worldboard._environment import FromEnvironment


class AccountSettings(FromEnvironment):
    pass
