"""What unit tests are built from, beyond the operator itself."""

from pathlib import Path

from opsbuild.builder.plan import HostCode
from opsbuild.errors import UsageError
from opsbuild.project.items import Item, Operator
from opsbuild.testing.unit.host_library import named_operators
from opsbuild.workspace import Workspace

_SHARED = ("tests/ut", "common/stub", "third_party")


def affects_unit_tests(workspace: Workspace, item: Item, changed: set[Path]) -> bool:
    assert isinstance(item, Operator)
    project = workspace.project
    if any(file.is_relative_to(project.root / folder) for file in changed for folder in _SHARED):
        return True
    try:
        # Its API and shape functions are tested on any SoC, even one that the operator is not built for.
        code = HostCode(project, item, workspace.options)
        built = code.with_borrowed([*code.sources.api, *code.sources.inference, *_tests(item)])
        others = (other for test in _tests(item) for other in named_operators(project, item, test))
        shapes = (file for other in others for file in code.sources_of(other).inference)
        asked = [file for owner in code.shape_owners(built) for file in owner.inference]
        built += code.with_borrowed([*asked, *shapes])
    except UsageError:  # Its tests will say what is wrong.
        return True
    return any(not changed.isdisjoint(code.reached(file)) for file in built)


def _tests(operator: Operator) -> list[Path]:
    return sorted((operator.folder / "tests/ut").rglob("*.cpp"))
