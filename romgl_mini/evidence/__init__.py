"""The tests of chapter 9: which pairs are edges, and which differ between states."""
