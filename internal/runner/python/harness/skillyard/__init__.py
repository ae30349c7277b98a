"""What Skillyard offers to a skill's code."""


class SkillRefusal(Exception):
    """Raise this to decline a call with a code of your own. It is an answer, not a failure."""

    def __init__(self, code: str, message: str = "") -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message
