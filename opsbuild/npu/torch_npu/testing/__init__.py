"""What tests of NPU operators are written with."""
