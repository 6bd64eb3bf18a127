"""gtest suites under an operator's tests/ut/, on the emulator. `protocol.py` says what a suite provides."""
