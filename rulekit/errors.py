"""The one family of exceptions that the library raises."""


class RulekitError(Exception):
    """A problem whose message is fit to show to a user."""

    def __reduce__(self) -> tuple[object, ...]:
        """To come back from a worker as it was, whatever arguments its class takes."""
        return _rebuilt, (type(self), self.args), vars(self)


class InputError(RulekitError):
    """A file, a value or an option is invalid. The command line exits with 2."""


class RunError(RulekitError):
    """The input was fine, but a model, an environment or the disk failed. Exit code 3."""


class Unanswered(RunError):
    """A model gave no usable reply to one question, and may well answer the next."""


def _rebuilt(kind: type[RulekitError], args: tuple[object, ...]) -> RulekitError:
    return kind.__new__(kind, *args)
