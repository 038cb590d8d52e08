"""The one error that users are meant to see."""


class InputError(ValueError):
    """Something the user can put right.

    cause, remedy: whole sentences, which name no flag, since pages show them too.
    flag: how a command applies the remedy. `str()` ends the remedy with it.
    """

    def __init__(self, cause: str, remedy: str = "", flag: str = "") -> None:
        self.cause, self.remedy, self.flag = cause, remedy, flag
        advice = f"{remedy.removesuffix('.')} with {flag}." if flag else remedy
        super().__init__(f"{cause} {advice}" if advice else cause)


def for_a_page(error: Exception | str) -> str:
    """A page has widgets where a command has flags."""
    if isinstance(error, InputError):
        return f"{error.cause} {error.remedy}".rstrip()
    return str(error)
