"""People's plays in the browser, and the row that they make on a board."""
