"""How CANN spells an operator's name in files and functions."""

import re


def snake_case(op_type: str) -> str:
    """ROIAlignV2 is roi_align_v2, and Conv2D is conv2_d."""
    return re.sub(r"(?<=[^A-Z_])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", op_type).lower()
