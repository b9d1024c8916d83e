"""An exception for each ocellus_status."""


class Error(Exception):
    """A failure in the library, with its message."""


class InvalidError(Error, ValueError):
    """The call breaks a rule, and would on any device."""


class UnsupportedError(Error):
    """The call makes sense, but not for this device, or not in a forked child."""


class OutOfMemoryError(Error, MemoryError):
    """On the host or on the device."""


class NoDeviceError(Error):
    """There is no OpenCL device, or none that was asked for."""


class BuildError(Error):
    """A kernel did not compile. The message has the compiler's log."""


class DriverError(Error):
    """Any other failure of an OpenCL call, or a lost device."""


BY_STATUS: dict[int, type[Error]] = {
    1: InvalidError,
    2: UnsupportedError,
    3: OutOfMemoryError,
    4: NoDeviceError,
    5: BuildError,
    6: DriverError,
}


def raise_status(status: int, message: str) -> None:
    """The extension calls this."""
    raise BY_STATUS.get(status, Error)(message)
