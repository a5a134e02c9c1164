"""The command line: one module for each subcommand, with arguments in and text out."""
