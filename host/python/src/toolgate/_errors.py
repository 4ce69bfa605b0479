"""What a gate raises. Judging a call raises neither: its failure is a decision."""


class RefusalError(ValueError):
    """The engine refused an option or an argument."""


class FaultError(RuntimeError):
    """The component trapped, or passed one of its limits."""


def cause_of(error: BaseException) -> str:
    return str(error) or type(error).__name__
