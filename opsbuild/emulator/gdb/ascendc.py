"""Teaches gdb the emulator's tensors and cores. `opsbuild debug` sources it; it runs in gdb's own Python."""

import math
import os
import re
import struct

import gdb

TOOLKIT = os.environ.get("ASCEND_HOME_PATH", "")
MEMORIES = ("GM", "UB", "L1", "L0A", "L0B", "L0C", "BIAS", "FIXBUF")
# By AscendC::TPosition. The others are in UB.
POSITIONS = {1: "L1", 2: "L0A", 3: "L1", 4: "L0B", 5: "L1", 6: "BIAS", 7: "L0C", 13: "L1", 14: "FIXBUF"}
# Within gdb's max-value-size. `$element` reaches the rest.
MOST_ELEMENTS = 8192
UNSIZED_ELEMENTS = 8
NO_THREAD = 0xFFFFFFFF
FAULT = "opsbuild::emu::StopAtFault"


def running_core():
    """The selected thread's CoreState, or None on the host."""
    try:
        address = gdb.parse_and_eval("*(void**)&'opsbuild::emu::runningCore'")
        if int(address):
            return address.cast(gdb.lookup_type("opsbuild::emu::CoreState").pointer()).dereference()
    except gdb.error:
        pass
    return None


def running_thread(core):
    """The number in its block of the SIMT thread that the core runs, or -1."""
    return -1 if core is None or int(core["thread"]) == NO_THREAD else int(core["thread"])


def simt_index(name):
    """One of the selected core's four dim3 variables, such as threadIdx."""
    return [
        int(gdb.parse_and_eval(f"((unsigned*)&'opsbuild::emu::simt::{name}')[{axis}]")) for axis in range(3)
    ]


def running_block(core):
    """In a program that is all SIMT, a core runs many blocks."""
    if running_thread(core) < 0 or int(core["ratio"]["vector"]) != 1:
        return int(core["block"])
    (x, y, z), (width, height, _) = simt_index("blockIdx"), simt_index("gridDim")
    return x + width * (y + height * z)


def describe(core):
    block = int(core["block"])
    if core["cube"]:
        name = f"cube core {block}"
    else:
        name = f"vector core {block * int(core['ratio']['vector']) + int(core['subBlock'])}"
    if running_thread(core) < 0:
        return f"{name}, block {block} of {int(core['blocks'])}"
    blocks = math.prod(simt_index("gridDim")) // int(core["ratio"]["vector"])
    threads = math.prod(simt_index("blockDim"))
    return f"{name}, block {running_block(core)} of {blocks}, SIMT thread {running_thread(core)} of {threads}"


def users_frame():
    """The selected thread's innermost frame in the user's own source."""
    frame = gdb.newest_frame()
    while frame is not None:
        table = frame.find_sal().symtab
        library = gdb.solib_name(frame.pc()) or ""
        is_system = re.search(r"/lib(opsbuild_\w+|c|pthread|stdc\+\+)[.-]", library)
        if table and not is_system and not table.fullname().startswith((TOOLKIT + "/", "/usr/include/")):
            return frame
        frame = frame.older()
    return None


class Tensor:
    """A LocalTensor or a GlobalTensor. `pointer` is None if it has no memory yet."""

    def __init__(self, value):
        kind = value.type.strip_typedefs()
        self.element = kind.template_argument(0).strip_typedefs()
        if (self.element.tag or "").startswith("AscendC::TensorTrait<"):
            self.element = self.element.template_argument(0)
        self.pointer = None
        if "GlobalTensor<" in kind.tag:
            self._locate_global(value)
        else:
            self._locate_local(value["address_"])

    def _locate_global(self, value):
        self.count = int(value["size_"])
        self.place = f"GM {int(value['address_']):#x}"
        if int(value["address_"]):
            self.pointer = value["address_"]

    def _locate_local(self, address):
        memory = POSITIONS.get(int(address["logicPos"]), "UB")
        offset, length = int(address["bufferAddr"]), int(address["dataLen"])
        self.count = length // self.element.sizeof
        self.place = f"{memory}+{offset:#x}"
        core, index = running_core(), MEMORIES.index(memory)
        if core is not None and length > 0 and offset + length <= int(core["capacity"][index]):
            self.pointer = (core["base"][index] + offset).cast(self.element.pointer())

    def to_string(self):
        if self.pointer is None:
            return "<no memory>"
        shown = min(self.count or UNSIZED_ELEMENTS, MOST_ELEMENTS)
        try:
            text = elements_text(self.pointer.dereference().cast(self.element.array(shown - 1)), self.element)
            more = "" if shown == self.count else "..."
            return f"{self.count or 'unsized'} x {type_name(self.element)} at {self.place} = {text}{more}"
        except gdb.MemoryError:
            return "<no memory>"


def elements_text(values, element):
    # Without a format, gdb takes bytes for a string.
    if element.sizeof == 1 and element.code == gdb.TYPE_CODE_INT:
        return values.format_string(format="u" if "unsigned" in str(element) else "d")
    return str(values)


class Register:
    """A RegTensor. A pair has each element's low half in its first register."""

    def __init__(self, value):
        self.element = value.type.strip_typedefs().template_argument(0).strip_typedefs()
        self.parts = [value["reg"][index] for index in range(value["reg"].type.range()[1] + 1)]

    def to_string(self):
        if not all(int(part["life"]) for part in self.parts):
            return "<not written>"
        parts = [bytes(int(part["bytes"][at]) for at in range(256)) for part in self.parts]
        piece = self.element.sizeof // len(parts)
        data = b"".join(part[at : at + piece] for at in range(0, 256, piece) for part in parts)
        count = len(data) // self.element.sizeof
        values = gdb.Value(data, self.element.array(count - 1))
        return f"{count} x {type_name(self.element)} = {elements_text(values, self.element)}"


class Mask:
    """A MaskReg, with a digit for each byte of a register."""

    def __init__(self, value):
        self.value = value

    def to_string(self):
        if not int(self.value["life"]):
            return "<not written>"
        return " ".join(f"{int(self.value['bits'][word]):064b}"[::-1] for word in range(4))


class Float16:
    def __init__(self, value, is_half):
        bits = int(value["bits"])
        packed = struct.pack("<H", bits) if is_half else struct.pack("<I", bits << 16)
        (self.number,) = struct.unpack("<e" if is_half else "<f", packed)

    def to_string(self):
        return f"{self.number:.5g}"


def type_name(element):
    names = {"opsbuild::emu::Float16<10>": "half", "opsbuild::emu::Float16<7>": "bfloat16_t"}
    return names.get(str(element), str(element))


def find_printer(value):
    kind = value.type.strip_typedefs().unqualified()
    if re.match(r"AscendC::(Local|Global)Tensor<.*>$", kind.tag or ""):
        return Tensor(value)
    if re.match(r"AscendC::Reg::RegTensor<.*>$", kind.tag or ""):
        return Register(value)
    if kind.tag == "opsbuild::emu::reg::Predicate":
        return Mask(value)
    if (kind.tag or "").startswith("opsbuild::emu::Float16<"):
        return Float16(value, type_name(kind) == "half")
    return None


class Block(gdb.Function):
    """$block() is the block that the selected thread runs, or -1 on the host."""

    def invoke(self):
        core = running_core()
        return -1 if core is None else running_block(core)


class Thread(gdb.Function):
    """$thread() is the number in its block of the running SIMT thread, or -1."""

    def invoke(self):
        return running_thread(running_core())


class Element(gdb.Function):
    """$element(tensor, index) is one of a tensor's elements."""

    def invoke(self, value, index):
        if value.type.code == gdb.TYPE_CODE_REF:
            value = value.referenced_value()
        tensor = find_printer(value)
        if not isinstance(tensor, Tensor) or tensor.pointer is None:
            raise gdb.GdbError("$element needs a tensor that has memory.")
        return tensor.pointer[int(index)]


class CoreBreakpoint(gdb.Breakpoint):
    """Ignores the emulator's functions of the same name, and a launch's call on the host."""

    def __init__(self, place, block, simt_thread):
        super().__init__(place)
        self.block, self.simt_thread = block, simt_thread

    def stop(self):
        if users_frame() != gdb.newest_frame() and not self.location.startswith(("AscendC::", "opsbuild::")):
            return False
        core = running_core()
        if core is None:
            return self.block is None and self.simt_thread is None and not is_launching()
        return self.block in (None, running_block(core)) and self.simt_thread in (None, running_thread(core))


def is_launching():
    frame = gdb.newest_frame()
    while frame is not None and "AskKernelForFacts" not in (frame.name() or ""):
        frame = frame.older()
    return frame is not None


class Break(gdb.Command):
    """ascend break [--block N] [--thread N] PLACE: stop there, in one block or SIMT thread, or in all."""

    def invoke(self, argument, from_tty):
        match = re.fullmatch(r"(?:--block +(\d+) +)?(?:--thread +(\d+) +)?([^-\s].*)", argument.strip())
        if not match:
            raise gdb.GdbError("Usage: ascend break [--block N] [--thread N] PLACE")
        CoreBreakpoint(match[3], match[1] and int(match[1]), match[2] and int(match[2]))


class Cores(gdb.Command):
    """ascend info cores: each core's thread, block and line. `thread N` goes to one."""

    def invoke(self, argument, from_tty):
        selected = gdb.selected_thread()
        if selected is None:
            raise gdb.GdbError("The program is not running.")
        selected_frame = gdb.selected_frame()
        for thread in sorted(gdb.selected_inferior().threads(), key=lambda thread: thread.num):
            thread.switch()
            core = running_core()
            if core is not None:
                frame = users_frame()
                line = frame and frame.find_sal()
                where = f"{line.symtab.filename.rpartition('/')[2]}:{line.line}" if line else "idle"
                print(f"{'*' if thread == selected else ' '} thread {thread.num}: {describe(core)}, {where}")
        selected.switch()
        selected_frame.select()


class Group(gdb.Command):
    """Commands for the emulator's cores."""


def on_stop(event):
    core = running_core()
    if core is None:
        return
    print(f"[{describe(core)}]")
    frame = users_frame()
    if isinstance(event, gdb.SignalEvent) or (gdb.newest_frame().name() or "").startswith(FAULT):
        if not isinstance(event, gdb.SignalEvent):
            print("The kernel faults here. `continue` prints why.")
        if frame is not None:
            frame.select()
            gdb.execute("frame")


def on_library(event):
    if event.new_objfile.filename.endswith("libopsbuild_machine.so"):
        gdb.events.new_objfile.disconnect(on_library)
        gdb.Breakpoint(FAULT, internal=True)


gdb.events.new_objfile.connect(on_library)
gdb.pretty_printers.append(find_printer)
gdb.events.stop.connect(on_stop)
Block("block")
Thread("thread")
Element("element")
Group("ascend", gdb.COMMAND_USER, prefix=True)
Group("ascend info", gdb.COMMAND_USER, prefix=True)
Break("ascend break", gdb.COMMAND_BREAKPOINTS, gdb.COMPLETE_LOCATION)
Cores("ascend info cores", gdb.COMMAND_STATUS)
gdb.execute("set print thread-events off")
# An operator is compiled from copies. Only absolute names are mapped back to the user's files.
gdb.execute("set filename-display absolute")
gdb.execute(r"skip -rfunction ^((AscendC|opsbuild::emu|__asc_aicore)::|opsbuild_emu_)", to_string=True)
