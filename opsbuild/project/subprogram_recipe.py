"""The recipe in the README of one program of a larger project, whose commands start at the project's top."""

from pathlib import Path

from opsbuild.project.items import Subprogram
from opsbuild.project.program_settings import ProgramSettings
from opsbuild.project.readme import code_blocks, read_readme
from opsbuild.project.recipe import Recipe, with_settings
from opsbuild.project.script_recipe import ScriptReader, shell_commands
from opsbuild.project.subprograms import program_names


def read_subprogram_recipe(
    program: Subprogram, overrides: dict[str, str], settings: ProgramSettings
) -> Recipe:
    """It ends with the first block that runs the program."""
    reader = _ReadmeReader(program, overrides)
    for block in code_blocks(read_readme(program.folder)) if settings.commands is None else ():
        reader.read_block(block)
        if reader.recipe.programs:
            break
    recipe = with_settings(reader.recipe, settings, program.folder)
    if recipe.before or recipe.after:
        # Scripts write beside themselves, so they run from a copy.
        recipe.folders = [*recipe.folders, program.folder.relative_to(program.top)]
    return recipe


class _ReadmeReader(ScriptReader):
    def __init__(self, program: Subprogram, overrides: dict[str, str]) -> None:
        super().__init__(program.top, overrides)
        self._program, self._names = program, program_names(program.folder)

    def read_block(self, block: str) -> None:
        self._stays = True
        for words in shell_commands(block):
            self.read(words[1:] if words[0] == "$" else words)
        if not self._stays:
            self.go_to(Path())

    def _run(self, name: str, *arguments: str) -> None:
        if self._inside(".") is None:
            self.go_to(Path())
        scripts = [word for word in (name, *arguments[:1]) if word.endswith(".py")]
        # A README may take it for granted that its reader is in the program's own folder.
        if scripts and (self._program.folder / scripts[0]).is_file() and not self._script([name, *arguments]):
            self.go_to(self._program.folder.relative_to(self._program.top))
            self._stays = False
        if name == "cp":
            self._copy(arguments)
        elif "/" not in name or scripts or (name.startswith(".") and Path(name).name in self._names):
            super()._run(name, *arguments)

    def _copy(self, arguments: tuple[str, ...]) -> None:
        """Only into the current folder, and not at the top, which holds links to the sources."""
        paths = [word for word in arguments if word not in ("-r", "-R", "-f", "-rf")]
        is_plain = all(not path.startswith("-") and "*" not in path and self._inside(path) for path in paths)
        if (
            is_plain
            and paths[1:] in (["."], ["./"])
            and self._inside(".") != "."
            and not self.recipe.programs
        ):
            self._add(self.recipe.before, ("cp", "-RL", *paths))
