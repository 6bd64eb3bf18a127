"""opsbuild's reading of CMake's language, against CMake itself."""

import subprocess

import pytest
from support.cli import write_files

from opsbuild.errors import UsageError
from opsbuild.project.cmake.conditions import generated
from opsbuild.project.cmake.interpreter import Interpreter
from opsbuild.project.cmake.state import State

SCRIPTS = {
    "conditions": """
        set(YES_ ON)
        set(NAME YES_)
        set(L a b)
        set(V 1.10)
        foreach(condition "NAME" "NOT;NAME;AND;0" "1;OR;0;AND;0" "b;IN_LIST;L"
            "V;VERSION_GREATER;1.9" "V;LESS;1.9"
            "DEFINED;L" "NOT;DEFINED;M" "x-NOTFOUND" "NAME;STREQUAL;YES_" "L;MATCHES;^a.b$" "2.5" "EXISTS;/")
          if(${condition})
            list(APPEND R y)
          else()
            list(APPEND R n)
          endif()
        endforeach()
        if("NAME" STREQUAL "YES_")
          list(APPEND R quoted)
        elseif(NOT (M OR (NAME AND NOT L)) AND "ab12" MATCHES "([a-z]+)([0-9])")
          list(APPEND R ${CMAKE_MATCH_2}${CMAKE_MATCH_1})
        endif()""",
    "functions and macros": """
        function(f first)
          set(LOCAL 1)
          cmake_parse_arguments(A "FLAG;OFF_" "ONE" "MANY;NONE" ${ARGN})
          set(R "${R}|${first}|${ARGC}|${A_FLAG}${A_OFF_}|${A_ONE}|${A_MANY}|${A_UNPARSED_ARGUMENTS}"
            PARENT_SCOPE)
        endfunction()
        macro(m name)
          set(${name}_x "${ARGN}")
          if(DEFINED name)
            return()
          endif()
        endmacro()
        function(early)
          foreach(i RANGE 5)
            if(i EQUAL 2)
              set(R ${R} ${i} PARENT_SCOPE)
              return()
            endif()
          endforeach()
        endfunction()
        F("a;b" loose MANY 1 2 ONE x y FLAG MANY 3)
        m(v p q)
        set(which v)
        early()
        list(APPEND R ${${which}_x} "${LOCAL}")""",
    "loops": """
        set(A 1 2 3)
        set(B x y)
        foreach(a b IN ZIP_LISTS A B)
          list(APPEND R ${a}${b})
        endforeach()
        foreach(i IN LISTS B ITEMS z)
          if(i STREQUAL y)
            continue()
          endif()
          list(APPEND R ${i})
        endforeach()
        foreach(i RANGE 1 9 4)
          list(APPEND R ${i})
        endforeach()
        set(n 0)
        while(TRUE)
          math(EXPR n "(${n} + 3) * 2 - 7 / 2 % 2")
          if(n GREATER 20)
            break()
          endif()
        endwhile()
        list(APPEND R ${n} "${i}")""",
    "lists and text": r"""
        set(R c a.cpp b.h a.cpp "" d)
        list(REMOVE_DUPLICATES R)
        list(FILTER R EXCLUDE REGEX "\\.h$")
        list(INSERT R 1 k)
        list(REMOVE_AT R -1)
        list(TRANSFORM R PREPEND "p/" REGEX cpp)
        list(SORT R)
        list(FIND R k at)
        list(GET R -1 1 got)
        list(LENGTH R count)
        string(REGEX REPLACE "([a-z]+)_def{$" "\\1!" stem "add_def{")
        string(REGEX MATCHALL "[0-9]+" numbers "a1b22")
        string(SUBSTRING abcdef 2 3 part)
        string(TOUPPER ${part} part)
        string(REPLACE "," ";" parts "x,y")
        string(JOIN + joined ${parts})
        list(APPEND R ${at} ${got} ${count} ${stem} ${numbers} ${part} ${joined} [=[${no}]=] K="a b" "t\tx\
y")""",
    "files": """
        file(GLOB a RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/d/*)
        file(GLOB_RECURSE b d/*_tiling*.cpp)
        file(GLOB c d/**/x_tiling.cpp)
        file(STRINGS d/list.txt lines REGEX "^k")
        get_filename_component(e d/e/../y.tar.gz ABSOLUTE)
        foreach(part DIRECTORY NAME NAME_WE EXT NAME_WLE)
          get_filename_component(got ${e} ${part})
          list(APPEND R ${got})
        endforeach()
        set(CMAKE_MODULE_PATH ${CMAKE_CURRENT_LIST_DIR}/d)
        include(more)
        include(d/more.cmake)
        list(APPEND R ${a} ${b} ${c} ${lines})""",
}
FILES = {
    "d/e/x_tiling.cpp": "",
    "d/y_tiling.cpp": "",
    "d/list.txt": "keep\r\ndrop\r\nkept\r\n",
    "d/more.cmake": "include_guard()\nlist(APPEND R ${CMAKE_CURRENT_LIST_DIR})",
}


def read(root, text):
    (root / "CMakeLists.txt").write_bytes(text.encode())
    interpreter = Interpreter(State(root, {}, {}), lambda _: True, {})
    interpreter.enter(root)
    return interpreter


@pytest.mark.parametrize("name", SCRIPTS)
def test_a_script_gives_what_cmake_gives(tmp_path, name):
    write_files(tmp_path, FILES)
    text = f'cmake_minimum_required(VERSION 3.21)\n{SCRIPTS[name]}\nmessage("${{R}}")\n'
    ours = read(tmp_path, text).entered[tmp_path]["R"]
    theirs = subprocess.run(["cmake", "-P", "CMakeLists.txt"], cwd=tmp_path, capture_output=True, text=True)
    assert (0, ours + "\n") == (theirs.returncode, theirs.stderr)
    as_saved = "\ufeff# 注释 (\n" + text
    assert read(tmp_path, as_saved.replace("\n", "\r\n")).entered[tmp_path]["R"] == ours


def test_generator_expressions(tmp_path):
    state = read(tmp_path, "add_library(here OBJECT)").state
    value = "$<$<NOT:$<BOOL:OFF>>:$<BUILD_INTERFACE:a;b>>;$<INSTALL_INTERFACE:c>;$<$<TARGET_EXISTS:gone>:d>"
    value += ";$<IF:$<TARGET_EXISTS:here>,e,f>;$<$<COMPILE_LANGUAGE:C>:g>"
    assert generated(value, state) == ["a", "b", "e"]


def test_nothing_is_started_or_written(tmp_path):
    text = f"execute_process(COMMAND touch {tmp_path}/a)\nfile(WRITE {tmp_path}/b x)\n"
    text += "file(REMOVE CMakeLists.txt)\nlist(GET EMPTY 3 x)\nmessage(FATAL_ERROR no)\nset(R reached)"
    assert read(tmp_path, text).entered[tmp_path]["R"] == "reached"
    assert [file.name for file in tmp_path.iterdir()] == ["CMakeLists.txt"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\nif(A)\n", ":2: `if` is never closed"),
        ("foreach(a b)\nendif()", ":2: `endif` has no `if`"),
        ('set(A "x)\n', ":1: this command is never closed"),
        ("while(1)\nendwhile()", "has not ended after 300,000 commands"),
        ("macro(f)\nf()\nendmacro()\nf()", "has not ended after 100 levels"),
        ("include(CMakeLists.txt)", "has not ended after 100 levels"),
        ('set(A x)\nwhile(1)\nset(A "${A}${A}")\nendwhile()', ":3: the arguments grow past 4 MiB"),
    ],
)
def test_what_cannot_end_is_refused_with_its_line(tmp_path, text, message):
    with pytest.raises(UsageError, match=message):
        read(tmp_path, text)
