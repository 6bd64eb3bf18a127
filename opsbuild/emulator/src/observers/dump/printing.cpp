// A kernel's printf, assert, DumpTensor and PrintTimeStamp: the lines on a device's console, and their dump records.
// Each call first takes the turn, so output comes in one order however many threads there are.
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <vector>

#include "machine/findings.h"
#include "machine/vector_function.h"
#include "observers/dump/dump_files.h"
#include "opsbuild_emu/debug.h"
#include "opsbuild_emu/spec/apis/scalar.h"
#include "opsbuild_emu/spec/archs.h"
#include "opsbuild_emu/spec/rules/memory.h"
#include "opsbuild_emu/spec/rules/program.h"

namespace opsbuild::emu {
namespace {

using Kind = PrintArgument::Kind;
using Arguments = std::vector<PrintArgument>;

constexpr size_t kSlotBytes = 8;
constexpr size_t kTensorHeadBytes = 64;
constexpr uint16_t kRegisterPosition = 8;  // The others are those of Memory.
constexpr uint32_t kMaxRank = 8;
constexpr uint32_t kValuesPerLine = 30;
constexpr uint64_t kMaxMissingValues = 1 << 16;

struct DumpedType {
    const char* name;
    uint32_t code;
};

// In the order of DType. Those without a name cannot be dumped.
constexpr DumpedType kDumpedTypes[] = {{"bool", 12},          {nullptr, 0},        {"int8", 2},        {"uint8", 4},
                                       {"int16", 6},          {"uint16", 7},       {"int32", 3},       {"uint32", 8},
                                       {"int64", 9},          {"uint64", 10},      {"float16", 1},     {"bfloat16", 27},
                                       {"float32", 0},        {nullptr, 0},        {nullptr, 0},       {"hifloat8", 34},
                                       {"float8_e4m3fn", 36}, {"float8_e5m2", 35}, {"float8_e8m0", 37}};

void Show(const std::string& text) { fwrite(text.data(), 1, text.size(), stdout); }

const char* CoreLabel() { return ThisCore().cube ? "AIC" : "AIV"; }

// In a local memory, the offset from its start.
uint64_t DeviceAddress(const void* pointer) {
    const Memory memory = MemoryAt(pointer);
    const uint8_t* base = memory == Memory::kGlobal ? nullptr : ThisCore().base[static_cast<int>(memory)];
    return reinterpret_cast<uintptr_t>(pointer) - reinterpret_cast<uintptr_t>(base);
}

const char* StringOf(const PrintArgument& argument) {
    return argument.bits != 0 ? reinterpret_cast<const char*>(argument.bits) : "(null)";
}

std::string FormatArgument(char conversion, const PrintArgument& argument) {
    const bool wantsFloat = conversion == 'f' || conversion == 'F';
    const bool isFloat = argument.kind == Kind::kFloat || argument.kind == Kind::kDouble;
    if (argument.kind == Kind::kDouble) {
        Report(rules::kPrintfFormat, "Cast it to float.",
               "printf is given a double, which does not compile for a device");
    }
    if (wantsFloat != isFloat || (conversion == 's') != (argument.kind == Kind::kString)) {
        Report(rules::kPrintfFormat,
               "Use %f for half, bfloat16_t and float, %s for strings, and %d, %u or %x for integers.",
               "printf's %%%c does not fit its argument, so what it prints is meaningless", conversion);
    }
    float real;
    memcpy(&real, &argument.bits, sizeof(real));
    if (wantsFloat) return Format("%f", real);
    if (conversion == 's') return argument.kind == Kind::kString ? StringOf(argument) : "";
    if (conversion == 'p') return Format("0x%" PRIx64, argument.bits);
    if (conversion == 'x') return Format("%" PRIx64, argument.bits);
    if (conversion == 'X') return Format("%" PRIX64, argument.bits);
    return conversion == 'u' ? Format("%" PRIu64, argument.bits)
                             : Format("%" PRId64, static_cast<int64_t>(argument.bits));
}

// The runtime formats the text itself. At the first specifier that it doesn't know, it gives up on the message.
std::string ConsoleText(const char* format, const Arguments& arguments) {
    std::string text;
    auto argument = arguments.begin();
    for (const char* at = format; *at != '\0'; ++at) {
        if (*at != '%' || at[1] == '%') {
            text += *at == '%' ? *at++ : *at;
            continue;
        }
        const char* start = at;
        const size_t longs = strspn(at + 1, "l");
        at += 1 + longs;
        if (*at == '\0' || longs > 2 || strchr(longs == 0 ? "diuxXfFsp" : "diuxX", *at) == nullptr) {
            const int length = static_cast<int>(strspn(start + 1, "+-#.*0123456789hlzjtL")) + 2;
            Report(rules::kLostOutput,
                   "Use %d, %i, %u, %x (each also with l or ll), %f, %s or %p, with no width or precision.",
                   "a device's printf does not know %.*s, and drops the rest of the message", length, start);
            return text.append(start, at + (*at != '\0'));
        }
        if (argument == arguments.end()) {
            Report(rules::kPrintfFormat, "Pass one argument for each specifier.", "printf has too few arguments");
            return text.append(start, at + 1);
        }
        text += FormatArgument(*at, *argument++);
    }
    return text;
}

// The offset of the format, a slot for each argument, the format, and then the strings.
RecordBody PrintRecord(const std::string& format, const Arguments& arguments) {
    RecordBody body;
    body.Add(CoreNumber(ThisCore()), uint32_t{0}, uint64_t{kSlotBytes * (arguments.size() + 1)});
    std::string strings = format + '\0';
    size_t slotsLeft = arguments.size();
    for (const PrintArgument& argument : arguments) {
        const bool isString = argument.kind == Kind::kString;
        body.Add(isString ? uint64_t{kSlotBytes * slotsLeft + strings.size()} : argument.bits);
        if (isString) strings.append(StringOf(argument)) += '\0';
        --slotsLeft;
    }
    body.bytes += strings;
    body.PadTo(kSlotBytes);
    body.Add(uint64_t{0});
    return body;
}

// A vector function prints into a small area of UB, whose end nothing checks.
void CountInVectorFunction(const char* api, size_t bodyBytes) {
    constexpr size_t kRecordHeadBytes = 8, kAreaBytes = 2048;
    VectorFunction& function = OwnVectorFunction();
    if (function.depth == 0 || (function.printedBytes += kRecordHeadBytes + bodyBytes) <= kAreaBytes) return;
    Report(rules::kLostOutput, "Print less in each call of the vector function.",
           "%s takes the vector function's output to %zu bytes, and a device has room for %zu", api,
           function.printedBytes, kAreaBytes);
}

void PrintMessage(RecordType type, const std::string& ownFormat, Arguments arguments, const PrintArgument* more) {
    TakeTurn();
    const CoreState& core = ThisCore();
    const uint32_t cores = core.blocks * (core.cube ? 1 : core.ratio.vector);
    const bool namesCore = core.thread == kNoThread && !InVectorFunction();
    if (namesCore) arguments.insert(arguments.begin(), {PrintArgument::Of(CoreNumber(core)), PrintArgument::Of(cores)});
    for (; more->kind != Kind::kNone; ++more) {
        arguments.push_back(*more);
        if (more->kind == Kind::kPointer) arguments.back().bits = DeviceAddress(reinterpret_cast<void*>(more->bits));
    }
    const std::string format = (namesCore ? Format("[%s Block %%u/%%u] ", CoreLabel()) : "") + ownFormat;
    const RecordBody body = PrintRecord(format, arguments);
    CountInVectorFunction("printf", body.bytes.size());
    if (!FitsRing("printf", body.bytes.size())) return;
    Show(ConsoleText(format.c_str(), arguments));
    WriteRecord(type, body);
}

std::string ValueText(const DumpRequest& request, size_t index) {
    const size_t bytes = BitsOf(request.dtype) / 8;
    uint64_t bits = 0;
    memcpy(&bits, request.operand.data + index * bytes, bytes);
    if (IsFloating(request.dtype) || IsSmallFloat(request.dtype)) {
        float real;
        Convert(&real, DType::kFloat, &bits, request.dtype, 1);
        return Format("%f", real);
    }
    if (request.dtype == DType::kBool) return bits != 0 ? "1" : "0";
    if (kDumpedTypes[static_cast<int>(request.dtype)].name[0] == 'u') return Format("%" PRIu64, bits);
    const int unused = 64 - 8 * bytes;
    return Format("%" PRId64, static_cast<int64_t>(bits << unused) >> unused);
}

std::string FlatText(const DumpRequest& request) {
    std::string text = "[";
    for (uint32_t index = 0; index < request.count; ++index) {
        text += ValueText(request, index);
        if (index + 1 < request.count) text += index != 0 && index % kValuesPerLine == 0 ? ", \n" : ", ";
    }
    return text + "]\n";
}

std::string ShapedText(const DumpRequest& request) {
    uint64_t total = 1;
    std::string dims;
    for (uint32_t axis = 0; axis < request.rank; ++axis) {
        if (__builtin_mul_overflow(total, request.shape[axis], &total)) total = UINT64_MAX;
        dims += Format("%s%u", axis == 0 ? "" : ", ", request.shape[axis]);
    }
    std::string text;
    if (total != request.count) {
        text = Format("shape is [%s], dumpSize is %u, %s.\n", dims.c_str(), request.count,
                      total < request.count ? "dumpSize is greater than shapeSize" : "data is not enough");
    }
    if (total == 0 || total > request.count + kMaxMissingValues) return text + FlatText(request);
    text.append(request.rank, '[');
    for (uint64_t index = 0; index < total; ++index) {
        text += index < request.count ? ValueText(request, index) : "-";
        size_t ended = 0;
        for (uint64_t period = 1; ended < request.rank; ++ended) {
            period *= request.shape[request.rank - 1 - ended];
            if ((index + 1) % period != 0) break;
        }
        text.append(ended, ']');
        if (index + 1 < total) text.append(ended != 0 ? ",\n" : ",").append(ended, '[');
    }
    return text + '\n';
}

// A dump is no part of the computation, so it goes past the observers: looking at stale data is not a finding.
uint32_t ReadableCount(const DumpRequest& request) {
    const Operand& operand = request.operand;
    const int memory = static_cast<int>(operand.memory);
    const GlobalBuffer whole = operand.memory == Memory::kGlobal
                                   ? FindGlobal(operand.data)
                                   : GlobalBuffer{ThisCore().base[memory], ThisCore().capacity[memory]};
    const uintptr_t offset = reinterpret_cast<uintptr_t>(operand.data) - reinterpret_cast<uintptr_t>(whole.start);
    const size_t room = offset < whole.bytes ? (whole.bytes - offset) / (BitsOf(request.dtype) / 8) : 0;
    if (request.count <= room) return request.count;
    Report(rules::kDumpRange, "Dump no more elements than the tensor has.",
           "DumpTensor asks for %u elements of %s where there are only %zu", request.count, NameOf(operand.memory),
           room);
    return room;
}

void AddShape(RecordBody& body, const DumpRequest& request) {
    body.Add(request.rank);
    for (uint32_t axis = 0; axis < kMaxRank; ++axis) {
        body.Add(axis < request.rank ? request.shape[axis] : uint32_t{request.rank != 0});
    }
    body.Add(uint32_t{0});
}

void WriteTensor(const DumpRequest& request, uint16_t position, uint32_t address, uint32_t bytes) {
    if (request.rank != 0) {
        // show_kernel_debug_data reads the shape only from a record of its own.
        RecordBody shape;
        AddShape(shape, request);
        WriteRecord(RecordType::kShape, shape);
    }
    RecordBody body;
    body.Add(address, kDumpedTypes[static_cast<int>(request.dtype)].code, request.desc, uint32_t{0}, position,
             static_cast<uint16_t>(CoreNumber(ThisCore())));
    AddShape(body, request);
    body.Add(bytes);
    body.bytes.append(reinterpret_cast<const char*>(request.operand.data), bytes);
    body.PadTo(kBlockBytes);
    WriteRecord(RecordType::kTensor, body);
}

void ShowTensor(const DumpRequest& request, uint16_t position, uint32_t address) {
    const size_t bytes = size_t{request.count} * BitsOf(request.dtype) / 8;
    const size_t recordBytes = kTensorHeadBytes + (bytes + kBlockBytes - 1) / kBlockBytes * kBlockBytes;
    CountInVectorFunction("asc_dump", recordBytes);
    if (!FitsRing("DumpTensor", recordBytes)) return;
    constexpr const char* kPositions[] = {"GM", "UB", "L1", "L0A", "L0B", "L0C", "BIAS", "FIXBUF", "REG"};
    Show(Format("[%s Block %u] DumpTensor: desc=%u, addr=0x%x, data_type=%s, position=%s, dump_size=%u\n", CoreLabel(),
                CoreNumber(ThisCore()), request.desc, address, kDumpedTypes[static_cast<int>(request.dtype)].name,
                kPositions[position], request.count));
    Show(request.rank != 0 ? ShapedText(request) : FlatText(request));
    WriteTensor(request, position, address, bytes);
}

struct StampState {
    bool started;
};

}  // namespace

Memory MemoryAt(const void* address) {
    const CoreState& core = ThisCore();
    for (int memory = 1; memory < kMemories; ++memory) {
        const uintptr_t offset = reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(core.base[memory]);
        if (offset < core.capacity[memory]) return static_cast<Memory>(memory);
    }
    return Memory::kGlobal;
}

void PrintText(const char* format, const PrintArgument* arguments) {
    PrintMessage(RecordType::kPrintf, format, {}, arguments);
}

void FailAssertion(const Assertion& assertion, const char* format, const PrintArgument* arguments) {
    if (runningCore == nullptr) {
        fprintf(stderr, "%s:%u: %s: Assertion `%s' failed.\n", assertion.file, assertion.line, assertion.function,
                assertion.expression);
        abort();
    }
    const std::string heading = "[ASSERT] %s:%u: %s: Assertion `%s' failed.";
    PrintMessage(RecordType::kAssert, format != nullptr ? heading + ' ' + format : heading + '\n',
                 {PrintArgument::Of(assertion.file), PrintArgument::Of(assertion.line),
                  PrintArgument::Of(assertion.function), PrintArgument::Of(assertion.expression)},
                 arguments);
    Report(rules::kAssert, "Find out why the condition is false.", "the assertion `%s' failed", assertion.expression);
    StopKernel();
}

void PrintTensor(const DumpRequest& asked) {
    TakeTurn();
    const Memory memory = asked.operand.memory;
    Validate(apis::kDumpTensor, asked.dtype, Argument{"shapeDim", asked.rank});
    if ((memory == Memory::kL0a || memory == Memory::kL0b || memory > Memory::kL0c) && !CurrentArch().dumpsCubeInputs) {
        return Report(rules::kLostOutput, "Dump it while it is in GM, UB, L1 or L0C.", "a device cannot dump from %s",
                      NameOf(memory));
    }
    // A core prints only from the memories that it has.
    if (memory != Memory::kGlobal && (memory == Memory::kUb) == ThisCore().cube) return;
    const auto address = static_cast<uint32_t>(DeviceAddress(asked.operand.data));
    if (memory != Memory::kGlobal && address % kBlockBytes != 0) {
        Report(rules::kAlignmentDump, "Start the dump at a multiple of 32 bytes.",
               "DumpTensor starts at address %u of %s", address, NameOf(memory));
    }
    DumpRequest request = asked;
    request.count = ReadableCount(asked);
    std::vector<uint64_t> kept;
    if (memory == Memory::kFixpipe) {
        constexpr uint64_t kBitsThatTheBufferKeeps = 0x00007fe0ffffe0ff;
        const size_t bytes = size_t{request.count} * BitsOf(request.dtype) / 8;
        kept.resize(bytes / sizeof(uint64_t) + 1);
        memcpy(kept.data(), request.operand.data, bytes);
        for (uint64_t& quantiser : kept) quantiser &= kBitsThatTheBufferKeeps;
        request.operand.data = reinterpret_cast<uint8_t*>(kept.data());
    }
    ShowTensor(request, static_cast<uint16_t>(memory), address);
}

void PrintRegister(const DumpRequest& request) {
    TakeTurn();
    Validate(apis::kDumpTensor, request.dtype);
    ShowTensor(request, kRegisterPosition, 0);
}

// There is no clock. The stamp counts the core's work since the kernel began, which is the same on every run.
void PrintStamp(uint32_t id) {
    TakeTurn();
    bool& started = CoreLocal<StampState>().started;
    for (int remaining = started ? 1 : 2; remaining > 0; --remaining) {
        const bool isEntry = remaining == 2;
        const uint64_t work = isEntry ? 0 : RunningCore().work;
        Show(Format("descId is %u, rsv is 0, timeStamp is %" PRIu64 ", pcPtr is 0, entry is 0.\n", isEntry ? 0 : id,
                    work));
        RecordBody body;
        body.Add(isEntry ? 0 : id, static_cast<uint16_t>(CoreNumber(ThisCore())), uint16_t{0}, work);
        body.bytes.append(24, '\0');
        WriteRecord(RecordType::kTimeStamp, body);
    }
    started = true;
}

}  // namespace opsbuild::emu
