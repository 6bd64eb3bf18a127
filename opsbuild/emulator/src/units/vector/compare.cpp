// Comparisons, the compare register and Select.
#include "opsbuild_emu/buffers.h"
#include "units/vector/operands.h"

namespace opsbuild::emu::vector {
namespace {

constexpr size_t kRegisterBytes = 16;

struct CompareRegister {
    uint8_t bytes[kRegisterBytes];
    Shadow shadow;
};

template <typename T, typename Test>
void PackResults(uint8_t* bits, const uint8_t* left, const uint8_t* right, uint32_t lanes, Test test) {
    for (uint32_t byte = 0; byte < lanes / 8; ++byte) {
        uint32_t packed = 0;
        for (uint32_t bit = 0; bit < 8; ++bit) {
            packed |= uint32_t{test(LoadAt<T>(left, 8 * byte + bit), LoadAt<T>(right, 8 * byte + bit))} << bit;
        }
        bits[byte] = packed;
    }
}

template <typename T>
void CompareAs(uint8_t* bits, const void* leftValues, const void* rightValues, uint32_t lanes, Relation relation) {
    const auto* left = static_cast<const uint8_t*>(leftValues);
    const auto* right = static_cast<const uint8_t*>(rightValues);
    switch (relation) {
        case Relation::kLess:
            return PackResults<T>(bits, left, right, lanes, [](T x, T y) { return x < y; });
        case Relation::kGreater:
            return CompareAs<T>(bits, right, left, lanes, Relation::kLess);
        case Relation::kLessOrEqual:
            return PackResults<T>(bits, left, right, lanes, [](T x, T y) { return x <= y; });
        case Relation::kGreaterOrEqual:
            return CompareAs<T>(bits, right, left, lanes, Relation::kLessOrEqual);
        case Relation::kEqual:
            return PackResults<T>(bits, left, right, lanes, [](T x, T y) { return x == y; });
        case Relation::kUnequal:
            return PackResults<T>(bits, left, right, lanes, [](T x, T y) { return x != y; });
    }
}

void CompareLanes(uint8_t* bits, const uint8_t* left, const uint8_t* right, uint32_t lanes, DType type,
                  Relation relation) {
    if (type == DType::kFloat) return CompareAs<float>(bits, left, right, lanes, relation);
    if (type == DType::kDouble) return CompareAs<double>(bits, left, right, lanes, relation);
    if (type == DType::kUint64) return CompareAs<uint64_t>(bits, left, right, lanes, relation);
    const DType wide = IsFloating(type) ? DType::kFloat : DType::kInt64;
    int64_t widened[2][kMaxLanes];
    Convert(widened[0], wide, left, type, lanes);
    Convert(widened[1], wide, right, type, lanes);
    (wide == DType::kFloat ? CompareAs<float> : CompareAs<int64_t>)(bits, widened[0], widened[1], lanes, relation);
}

void Spread(uint8_t* repeat, uint64_t scalar, uint32_t bytes) {
    WithWidth(bytes, [&](auto word) {
        for (size_t lane = 0; lane < kRepeatBytes / sizeof(word); ++lane) StoreAt(repeat, lane, decltype(word)(scalar));
    });
}

// The number of bytes of selection bits that the active lanes use.
uint32_t BitBytes(const LaneSet& lanes) { return (EndLane(lanes) + 7) / 8; }

Shadow ShadowOfComparison(const Shadow& left, const Shadow& right, uint32_t lanes, uint32_t width) {
    Shadow bits;
    if (!left.Any() && !right.Any()) return bits;
    for (uint32_t first = 0; first < lanes; first += 8) {
        Taint taints[8];
        for (uint32_t bit = 0; bit < 8; ++bit) {
            taints[bit] = WorseTaint(left.OfLane(first + bit, width), right.OfLane(first + bit, width));
        }
        bits.Set(first / 8, 1, TaintOfBits(taints));
    }
    return bits;
}

// One repeat of a source of Select.
struct Alternative {
    alignas(32) uint8_t values[kRepeatBytes] = {};
    Shadow shadow;

    void Read(Instruction& instruction, const VectorOperand& operand, const Repeats& repeats, uint64_t repeat) {
        ReadRepeat(instruction, operand, repeats, repeat, values);
        shadow = Shadow(instruction, operand, repeats, repeat);
    }
};

// An unwritten bit does no harm between two written values that are the same.
Shadow ShadowOfSelection(const uint8_t* choices, const Shadow& ofChoices, const Alternative& set,
                         const Alternative& clear, uint32_t width) {
    Shadow result;
    if (!ofChoices.Any() && !set.shadow.Any() && !clear.shadow.Any()) return result;
    for (uint32_t lane = 0, at = 0; at < kRepeatBytes; ++lane, at += width) {
        const Taint choice = ofChoices.OfBit(lane);
        if (choice != 0 && (memcmp(set.values + at, clear.values + at, width) != 0 ||
                            set.shadow.OfLane(lane, width) != 0 || clear.shadow.OfLane(lane, width) != 0)) {
            result.Set(at, width, choice);
        } else {
            result.Copy(at, (BitAt(choices, lane) ? set : clear).shadow, at, width);
        }
    }
    return result;
}

void FillCompareRegister(Instruction& instruction, const Operand& src) {
    const Span read = instruction.Read(src, 0, kRegisterBytes);
    memcpy(CoreLocal<CompareRegister>().bytes, read.start, read.bytes);
    CoreLocal<CompareRegister>().shadow = Shadow(instruction, read);
}

bool CheckSelect(DType type, const TensorOrScalar* ifClear, SelectMode mode) {
    Validate(apis::kSelect, type);
    const bool scalar = ifClear == nullptr || ifClear->isScalar;
    if (scalar == (mode == SelectMode::kTensorScalar)) return true;
    Report(rules::kSelectMode, scalar ? "Use VSEL_TENSOR_SCALAR_MODE." : "Use VSEL_TENSOR_TENSOR_MODE.",
           "Select's last source is a %s, which its mode does not expect", scalar ? "scalar" : "tensor");
    return scalar;  // With two tensors, the device then issues no instruction.
}

void CompareRepeats(const Api& api, const Operand& dst, const VectorOperand& left, const TensorOrScalar& right,
                    DType type, Relation relation, const Extent& extent) {
    if (!HasPipe(Pipe::kVector)) return;
    Validate(api, type);
    if (type == DType::kInt32 && relation != Relation::kEqual && CurrentChip().arch.comparesIntegersOnlyForEquality) {
        Report(rules::kCompareMode, "Cast to float first.",
               "%s tests int32_t only for equality on %s, whatever the mode", api.name, CurrentChip().arch.name);
        relation = Relation::kEqual;
    }
    if (type == DType::kDouble && relation != Relation::kEqual) {
        Report(rules::kArgument, "Cast to float first.", "%s tests double only with CMPMODE::EQ", api.name);
    }
    Instruction instruction(api);
    const Registers registers = ThisCore().registers;
    const Repeats repeats = ResolveRepeats(instruction, extent, left.bits);
    if (extent.counted) ThisCore().registers = registers;  // Then the mask is neither used nor changed.
    if (repeats.count == 0) return;
    Validate(instruction.row, Dst(dst), Src(left.tensor));
    alignas(32) uint8_t values[2][kRepeatBytes] = {};
    const Footprint written = FootprintOf({dst, 1}, repeats);
    const Element scalar = ReadScalar(instruction, right, written);
    right.isScalar ? Spread(values[1], scalar.bits, left.bits / 8) : Validate(api, Src1(right.tensor.tensor));
    Shadow ofScalar;
    ofScalar.Set(0, kRepeatBytes, scalar.taint);
    RequireNoClobber(api, written, FootprintOf(left, repeats));
    if (!right.isScalar) RequireNoClobber(api, written, FootprintOf(right.tensor, repeats));
    for (uint64_t repeat = 0; repeat < repeats.count; ++repeat) {
        ReadRepeat(instruction, left, repeats, repeat, values[0]);
        if (!right.isScalar) ReadRepeat(instruction, right.tensor, repeats, repeat, values[1]);
        uint8_t bits[kMaxLanes / 8] = {};
        CompareLanes(bits, values[right.comesFirst], values[!right.comesFirst], repeats.lanes, type, relation);
        for (size_t word = 0; word < sizeof(bits) / sizeof(uint64_t); ++word) {
            StoreAt(bits, word, LoadAt<uint64_t>(bits, word) & repeats[repeat].words[word]);
        }
        const Shadow shadow =
            ShadowOfComparison(Shadow(instruction, left, repeats, repeat),
                               right.isScalar ? ofScalar : Shadow(instruction, right.tensor, repeats, repeat),
                               repeats.lanes, left.bits / 8);
        instruction.Store(dst, repeat * repeats.lanes / 8, bits,
                          extent.counted ? BitBytes(repeats[repeat]) : repeats.lanes / 8);
        shadow.PassOn(dst, repeat * repeats.lanes / 8);
    }
}

}  // namespace

void Compare(const Api& api, const Operand& dst, const VectorOperand& left, const TensorOrScalar& right, DType type,
             Relation relation, const Extent& extent) {
    const Extent wholeRepeats(int64_t{extent.repeats} * 8 * kRepeatBytes / left.bits);
    CompareRepeats(api, dst, left, right, type, relation, RunsOnRegisters() ? extent : wholeRepeats);
}

void CompareCounted(const Api& api, const Operand& dst, const VectorOperand& left, const TensorOrScalar& right,
                    DType type, Relation relation, uint32_t count) {
    if (!HasPipe(Pipe::kVector)) return;
    constexpr const char* kFix = "Round the count up to a multiple of 256 bytes.";
    const uint32_t rest = count % (8 * kRepeatBytes / left.bits);
    if (rest != 0 && CurrentChip().arch.comparesWholeRepeats) {
        Report(rules::kCompareCount, kFix, "%s works on whole repeats, so it leaves out the last %u of %u elements",
               api.name, rest, count);
        count -= rest;
    } else if (rest != 0) {
        Report(rules::kArgumentUndocumented, kFix, "%s is given %u elements, which are not whole repeats", api.name,
               count);
    }
    CompareRepeats(api, dst, left, right, type, relation, count);
}

void CompareToRegister(const VectorOperand& left, const VectorOperand& right, DType type, Relation relation,
                       const Extent& extent) {
    if (!HasPipe(Pipe::kVector)) return;
    Validate(apis::kCompareToRegister, type);
    Instruction instruction(apis::kCompareToRegister);
    const Repeats repeats = ResolveRepeats(instruction, extent, left.bits);
    if (repeats.count == 0) return;
    Validate(instruction.row, Src(left.tensor), Src1(right.tensor));
    alignas(32) uint8_t values[2][kRepeatBytes] = {};
    ReadRepeat(instruction, left, repeats, 0, values[0]);
    ReadRepeat(instruction, right, repeats, 0, values[1]);
    uint8_t bits[kMaxLanes / 8] = {};
    CompareLanes(bits, values[0], values[1], repeats.lanes, type, relation);
    for (size_t word = 0; word < 2; ++word) {
        StoreAt(CoreLocal<CompareRegister>().bytes, word, LoadAt<uint64_t>(bits, word) & repeats[0].words[word]);
    }
    CoreLocal<CompareRegister>().shadow =
        ShadowOfComparison(Shadow(instruction, left, repeats, 0), Shadow(instruction, right, repeats, 0),
                           std::min<uint32_t>(repeats.lanes, 8 * kRegisterBytes), left.bits / 8);
}

void LoadCompareRegister(const Operand& src) {
    if (!HasPipe(Pipe::kVector)) return;
    Instruction instruction(apis::kSetCmpMask);
    Validate(instruction.row, Src(src));
    FillCompareRegister(instruction, src);
}

void SetCompareScalar(uint64_t bits) {
    CoreLocal<CompareRegister>() = {};
    StoreAt(CoreLocal<CompareRegister>().bytes, 0, bits);
}

uint64_t CompareScalarBits() { return LoadAt<uint64_t>(CoreLocal<CompareRegister>().bytes, 0); }

void StoreCompareRegister(const Operand& dst, DType type, uint32_t tensorBytes) {
    if (!HasPipe(Pipe::kVector)) return;
    constexpr uint32_t kDocumentedBytes = 128;
    Validate(apis::kGetCmpMask, type, Dst(dst));
    if (tensorBytes < kDocumentedBytes) {
        Report(rules::kArgumentUndocumented, "Give it a longer tensor.",
               "GetCmpMask should be given a tensor of at least %u bytes, not %u", kDocumentedBytes, tensorBytes);
    }
    Instruction(apis::kGetCmpMask).Store(dst, 0, CoreLocal<CompareRegister>().bytes, kRegisterBytes);
    CoreLocal<CompareRegister>().shadow.PassOn(dst);
}

void Select(const VectorOperand& dst, const Operand* bits, const VectorOperand& ifSet, const TensorOrScalar* ifClear,
            DType type, SelectMode mode, const Extent& extent) {
    if (!HasPipe(Pipe::kVector) || !CheckSelect(type, ifClear, mode)) return;
    Instruction instruction(apis::kSelect);
    const Repeats repeats = ResolveRepeats(instruction, extent, dst.bits);
    if (repeats.count == 0) return;
    // The spare UB is where the API prepares the compare register, unless its caller has set that.
    const bool setsRegister = mode != SelectMode::kSameBits && bits != nullptr && ifClear != nullptr;
    if (setsRegister) RequireSpareUb("Select");
    uint8_t* const saved = CoreLocal<CompareRegister>().bytes;
    Shadow& ofSaved = CoreLocal<CompareRegister>().shadow;
    const bool scalar = ifClear == nullptr || ifClear->isScalar;
    const bool sameBits = mode == SelectMode::kSameBits && !scalar;
    const Operand chooser = bits != nullptr ? *bits : UbAt(sameBits ? 0 : LoadAt<uint32_t>(saved, 0));
    Validate(apis::kSelect, Dst(dst.tensor), Src(ifSet.tensor), Extra(chooser));

    const uint32_t width = dst.bits / 8;
    Alternative set, clear;
    if (scalar) {
        const Element element = ifClear != nullptr ? ReadScalar(instruction, *ifClear, FootprintOf(dst, repeats))
                                                   : Element{LoadAt<uint64_t>(saved, 0), ofSaved.OfLane(0, width)};
        Spread(clear.values, element.bits, width);
        clear.shadow.Set(0, kRepeatBytes, element.taint);
    } else {
        Validate(instruction.row, Src1(ifClear->tensor.tensor));
    }
    const VectorOperand operands[] = {dst, ifSet, scalar ? ifSet : ifClear->tensor};
    CheckOverlap(apis::kSelect, operands, scalar ? 2 : 3, repeats, type);
    if (!sameBits) RequireNoClobber(apis::kSelect, FootprintOf(dst, repeats), FootprintOf({chooser, 1}, repeats));
    if (setsRegister && !RunsOnRegisters()) {
        alignas(32) uint8_t address[kRepeatBytes];
        if (!scalar) Spread(address, chooser.data - UbAt(0).data, sizeof(uint32_t));
        memcpy(saved, scalar ? clear.values : address, kRegisterBytes);
        ofSaved = {};
    }
    uint8_t choices[kMaxLanes / 8] = {};
    if (sameBits && bits != nullptr) FillCompareRegister(instruction, chooser);
    Shadow ofChoices = ofSaved;
    memcpy(choices, saved, kRegisterBytes);
    for (uint64_t repeat = 0; repeat < repeats.count; ++repeat) {
        if (!sameBits) {
            const Span read = instruction.Read(chooser, repeat * repeats.lanes / 8, BitBytes(repeats[repeat]));
            memcpy(choices, read.start, read.bytes);
            for (size_t at = 0; ifClear != nullptr && ifClear->comesFirst && at < read.bytes; ++at) choices[at] ^= 0xff;
            ofChoices = Shadow(instruction, read);
        }
        set.Read(instruction, ifSet, repeats, repeat);
        if (!scalar) clear.Read(instruction, ifClear->tensor, repeats, repeat);
        alignas(32) uint8_t values[kRepeatBytes];
        const uint8_t* const alternatives[] = {clear.values, set.values};
        WithWidth(width, [&](auto word) {
            for (size_t lane = 0; lane < kRepeatBytes / sizeof(word); ++lane) {
                StoreAt(values, lane, LoadAt<decltype(word)>(alternatives[BitAt(choices, lane)], lane));
            }
        });
        WriteRepeat(instruction, dst, repeats, repeat, values);
        ShadowOfSelection(choices, ofChoices, set, clear, width).PassOn(dst, repeats, repeat);
    }
}

}  // namespace opsbuild::emu::vector
