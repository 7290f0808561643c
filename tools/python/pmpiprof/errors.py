class ProfileError(Exception):
    """A profile cannot be read. The message names the file and the cause."""
