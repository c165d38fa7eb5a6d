"""The books: every chip, where it is and how it got there. Knows nothing of cards."""
