"""The book as a web site with slide decks, and as a PDF."""
