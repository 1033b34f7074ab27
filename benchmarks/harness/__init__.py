"""What the scripts share. None of it measures anything by itself."""
