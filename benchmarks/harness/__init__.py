"""What the scripts share. None of it measures anything by itself."""

import sys

# Here, so that a script that measures its own memory need not import the servers for it.
WORLDBOARD = (sys.executable, "-m", "worldboard")
