"""The errors that users are meant to see."""


class UserError(Exception):
    """Something that the user can put right. The message is one line, and says how."""


class Unreadable(Exception):
    """The work cannot be given a score. The message is for the student and for staff."""
