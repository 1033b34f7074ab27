"""Files as Windows, macOS and their editors save them.

It uses the standard library alone, as the unpacker's sandbox has it too.
"""

from worldboard._desktops._clutter import is_clutter
from worldboard._desktops._text import as_text
from worldboard._desktops._zips import undo_repacking, zip_name

__all__ = ["as_text", "is_clutter", "undo_repacking", "zip_name"]
