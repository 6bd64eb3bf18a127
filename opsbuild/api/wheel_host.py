"""What an installed emulator wheel asks of opsbuild. Users keep wheels, so these functions must stay."""

from pathlib import Path

from opsbuild.errors import OpsbuildError
from opsbuild.runner.environment import vendor_libraries
from opsbuild.toolkit.choose import choose_toolkit


def refusal(abi: int) -> str:
    """Why a wheel for the emulator with this ABI cannot run here, or "" if it can."""
    next_step = "Make the wheel again here, or set OPSBUILD_TOOLKIT=emu to run it on the emulator."
    try:
        toolkit = choose_toolkit()
    except OpsbuildError as error:
        return f"was built for the CPU emulator, and {error.message}.\n{next_step}"
    if toolkit.kind != "emu":
        return f"was built for the CPU emulator, and the toolkit here is {toolkit.title}.\n{next_step}"
    if toolkit.abi != abi:
        return (
            f"was built for another version of the emulator (ABI {abi}, and this one has {toolkit.abi}).\n"
            "Make the wheel again with this opsbuild."
        )
    return ""


def prepare(vendor: Path) -> Path:
    """Builds what the vendor needs of the emulator, and returns the emulator's folder."""
    toolkit = choose_toolkit("emu")
    toolkit.prepare()
    toolkit.prepare_to_run(vendor_libraries(vendor))
    return toolkit.home
