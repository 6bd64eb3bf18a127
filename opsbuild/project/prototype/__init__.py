"""Operators from prototypes in the JSON format of CANN's msopgen."""
