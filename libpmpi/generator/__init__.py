"""Writes the wrappers for one MPI, from its header, its libraries and the table of payloads."""
