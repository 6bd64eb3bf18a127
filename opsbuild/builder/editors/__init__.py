"""Keeps build/compile_commands.json, from which an editor learns how to read each of the user's files."""
