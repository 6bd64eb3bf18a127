"""The suites that the emulator can run, by their flags."""

from opsbuild.testing.unit import aicpu, api, host, kernel
from opsbuild.testing.unit.protocol import Suite

SUITES: dict[str, Suite] = {suite.part: suite for suite in (host.SUITE, api.SUITE, kernel.SUITE, aicpu.SUITE)}
