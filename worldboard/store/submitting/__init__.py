"""Submissions, as their teams and readers know them: from the upload to the result."""
