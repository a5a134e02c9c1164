"""The web app for marking written answers."""
