#include "opsbuild_emu/control.h"

#include <algorithm>
#include <iterator>

#include "machine/findings.h"
#include "opsbuild_emu/spec/archs.h"
#include "opsbuild_emu/spec/rules/arguments.h"
#include "opsbuild_emu/sync.h"

namespace opsbuild::emu {
namespace {

constexpr uint64_t Bit(ControlBit bit) { return 1ULL << static_cast<int>(bit); }

constexpr uint64_t kNoSaturation = 1ULL << 48, kCounterMode = 1ULL << 56;
constexpr int kAtomicTypeShift = 6, kAtomicOperationShift = 9;
constexpr uint64_t kAtomicBits = 0x1f << kAtomicTypeShift;
constexpr uint64_t kScalarCachePolicies = 0xff << 16;  // They change speed and never values.
constexpr uint64_t kPlainBits = kScalarCachePolicies | Bit(ControlBit::kFp8AsHif8) | Bit(ControlBit::kFp8KeepsNan) |
                                Bit(ControlBit::kIntegersSaturate) | Bit(ControlBit::kCastsWrap) |
                                Bit(ControlBit::kGlobalSaturation);

// Code 0 switches atomics off.
constexpr DType kAtomicTypes[] = {DType::kOther, DType::kFloat, DType::kHalf,  DType::kInt16,
                                  DType::kInt32, DType::kInt8,  DType::kBfloat};

bool HasWholeRegister() { return kArchs[ThisCore().arch].vectorRegisterBytes != 0; }

// While atomics are off, `control` keeps the operation's bits.
uint64_t AtomicBits(const Registers& registers) {
    if (registers.atomic == Atomic::kNone) return registers.control & kAtomicBits;
    const uint64_t type = std::find(kAtomicTypes, std::end(kAtomicTypes), registers.atomicType) - kAtomicTypes;
    return type << kAtomicTypeShift | (static_cast<uint64_t>(registers.atomic) - 1) << kAtomicOperationShift;
}

void WriteAtomicBits(const char* api, Registers& registers, uint64_t bits) {
    const uint32_t type = bits >> kAtomicTypeShift & 7, operation = bits >> kAtomicOperationShift & 3;
    if (type == std::size(kAtomicTypes) || operation == 3) {
        return Report(rules::kArgumentValue, "Use SetAtomicAdd, SetAtomicMax or SetAtomicMin.",
                      "%s asks for atomic type %u and operation %u, and they go up to 6 and 2", api, type, operation);
    }
    registers.control = (registers.control & ~kAtomicBits) | operation << kAtomicOperationShift;
    registers.atomic = type == 0 ? Atomic::kNone : static_cast<Atomic>(operation + 1);
    if (type != 0) registers.atomicType = kAtomicTypes[type];
    NoteMode(KeptMode::kAtomic, type != 0);
}

}  // namespace

uint64_t ReadControl() {
    const Registers& registers = ThisCore().registers;
    const uint64_t modes = (registers.saturates ? 0 : kNoSaturation) | (registers.counterMode ? kCounterMode : 0);
    return HasWholeRegister() ? modes | (registers.control & ~kAtomicBits) | AtomicBits(registers) : modes;
}

void WriteControl(const char* api, uint64_t bits) {
    Registers& registers = ThisCore().registers;
    const uint64_t changed = bits ^ ReadControl();
    const uint64_t unknown =
        changed & ~(kNoSaturation | kCounterMode | (HasWholeRegister() ? kPlainBits | kAtomicBits : 0));
    if (unknown != 0) Unsupported(api, Format("for bit %d", __builtin_ctzll(unknown)).c_str());
    registers.control ^= changed & kPlainBits;
    registers.saturates = (bits & kNoSaturation) == 0;
    if ((changed & kAtomicBits) != 0) WriteAtomicBits(api, registers, bits);
    if ((changed & kCounterMode) == 0) return;
    registers.counterMode = !registers.counterMode;
    NoteMode(KeptMode::kMaskCounter, registers.counterMode);
}

Overflow CastOverflow(DType to, DType from, bool saturates) {
    const auto isReal = [](DType type) { return IsFloating(type) || IsSmallFloat(type) || IsComplex(type); };
    const bool global = IsSet(ControlBit::kGlobalSaturation);
    if (!isReal(to)) {
        const bool onlySaturates = !isReal(from) && BitsOf(to) > BitsOf(from);
        return onlySaturates || (global ? !IsSet(ControlBit::kCastsWrap) : saturates) ? Overflow::kUsual
                                                                                      : Overflow::kWrap;
    }
    if (!isReal(from) && HasWholeRegister()) return Overflow::kSaturate;
    if (!(global ? ThisCore().registers.saturates : saturates)) return Overflow::kUsual;
    const bool isFp8 = to == DType::kFp8E4m3 || to == DType::kFp8E5m2;
    return isFp8 && IsSet(ControlBit::kFp8KeepsNan) ? Overflow::kSaturateKeepingNan : Overflow::kSaturate;
}

}  // namespace opsbuild::emu
