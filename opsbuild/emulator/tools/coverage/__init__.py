"""Makes compiled code count how often each of its statements runs, for `opsbuild test --coverage`."""
