"""How talking to a remote agent fails."""


class RemoteFault(Exception):
    """Trying again wouldn't help. The message names the cause, and is masked by whoever shows it."""


class Declined(RemoteFault):
    """It has not acted on the request."""


class NotTheAgent(RemoteFault):
    """Something else answered. At first that is a wrong address, and later it is a deployment that will pass."""


class NotFound(Declined, NotTheAgent):
    pass


class Outage(RemoteFault):
    """It may pass."""

    def __init__(self, message: str, *, reached: bool) -> None:
        super().__init__(message)
        self.reached = reached
        """Whether the agent may have acted on the request."""
