"""A whole site in one file, which restores on either database and either blob store."""

from worldboard.store.backups._archive import Summary
from worldboard.store.backups._restoring import check, restore
from worldboard.store.backups._taking import take, take_to_file

__all__ = ["Summary", "check", "restore", "take", "take_to_file"]
