"""Refusals: each names its cause and, where there is one, the next step."""


class HiveError(Exception):
    """Something that the caller can be told in plain words, never as a traceback."""

    status = 400

    def __init__(self, cause: str, hint: str = "", *, local: bool = False, for_people: str = "") -> None:
        super().__init__(f"{cause} {hint}".strip())
        self.cause = cause
        self.hint = hint
        self.for_people = for_people
        """What the window says in place of a cause and hint that name tools, parameters or settings' keys."""
        self.local = local
        """Whether it names a folder of this machine. A `Problem` that is made from it takes this over."""

    def for_log(self) -> tuple[str, str]:
        """A key that stays the same while the failure lasts, and the text to log."""
        return self.cause, self.cause


class Invalid(HiveError):
    """The request itself is wrong."""


class Unauthenticated(HiveError):
    """No credential came, or one that is not accepted."""

    status = 401


class Forbidden(HiveError):
    """The caller may not do this."""

    status = 403


class NotFound(HiveError):
    """What the request names does not exist, or is hidden from the caller."""

    status = 404


class Conflict(HiveError):
    """The request is sound, but the vault's present state rules it out."""

    status = 409


class TooLarge(HiveError):
    """A documented limit is exceeded."""

    status = 413


class TooBusy(HiveError):
    """The caller is past the request rate or the number of connections."""

    status = 429


class Unavailable(HiveError):
    """Something that we depend on failed; the same request may work later."""

    status = 503
