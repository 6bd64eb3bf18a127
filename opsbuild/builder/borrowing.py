"""Finds what an operator takes from the rest of its project: dependencies, and the sources of headers."""

from functools import cached_property
from pathlib import Path

from opsbuild.errors import UsageError
from opsbuild.project.definitions import read_definitions
from opsbuild.project.discovery import HOST_SUFFIXES
from opsbuild.project.includes import files_under, included_names
from opsbuild.project.items import Operator
from opsbuild.project.project import Project
from opsbuild.project.relations import helper_folders
from opsbuild.project.sources import OperatorSources, files_in
from opsbuild.toolkit.soc import Soc

_PLUGIN_FOLDERS = ("framework",)


class Borrowing:
    def __init__(self, project: Project, socs: tuple[Soc, ...]) -> None:
        self._project, self._socs = project, socs
        self._first_headers: dict[Path, str] = {}

    def dependency(self, name: str, user: Operator) -> OperatorSources:
        """It is named as an operator or a helper folder is, or by its path from the root."""
        project = self._project
        operators = [item for item in project.by_name.get(Path(name).name, ()) if isinstance(item, Operator)]
        found = next((item for item in operators if item.folder == project.root / name), None)
        try:
            if not operators and (folder := next(helper_folders(project, name, user), None)):
                found = Operator(folder.name, folder, user.experimental)
            return project.sources(found or project.find_operator(name, user.experimental), self._socs)
        except UsageError as error:
            raise UsageError(f"{user.name} depends on {name}: {error.message}", error.hint) from None

    def implementations(self, user: OperatorSources, header: Path) -> list[Path]:
        """The source that goes with a header of common/ or of an operator."""
        if header.suffix in HOST_SUFFIXES:
            return []
        shared = [*user.description.shared_sources]
        if str(header).startswith(f"{self._project.root}/common/"):
            shared += self._common_sources
        if found := [source for source in dict.fromkeys(shared) if source.stem == header.stem]:
            return found
        folders = header.parts[len(self._project.root.parts) : -1]
        if any(name.startswith("op_kernel") for name in folders):
            return []
        if not any(soc.owns(folders) for soc in self._socs):
            return []
        if (source := header.with_suffix(".cpp")).is_file():
            return [] if read_definitions(source) else [source]
        # A source with another name shows whose it is by the header that it includes first.
        is_foreign = self._project.upstream and not header.is_relative_to(user.operator.folder)
        beside = files_in(header.parent, HOST_SUFFIXES) if is_foreign and "op_api" not in folders else []
        sources = (*user.description.shared_sources, *beside)
        return [source for source in sources if self._first_header(source) == header.name]

    def _first_header(self, source: Path) -> str:
        if source not in self._first_headers:
            names = (Path(name).name for name in included_names(source) if name.endswith(".h"))
            self._first_headers[source] = next(names, "")
        return self._first_headers[source]

    @cached_property
    def _common_sources(self) -> list[Path]:
        files = files_under(self._project.root / "common/src", _PLUGIN_FOLDERS)
        return [file for file in files if file.suffix in HOST_SUFFIXES]
