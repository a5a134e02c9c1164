"""Collecting submissions: archives, attempts and their ledger."""
