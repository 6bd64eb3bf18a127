// Instructions whose results have another type than their sources. A narrow element sits in a slot of a wide one.
#include <math.h>

#include <algorithm>

#include "machine/arithmetic.h"
#include "opsbuild_emu/control.h"
#include "opsbuild_emu/spec/rules/arguments.h"
#include "units/reg/numbers.h"

namespace opsbuild::emu::reg {
namespace {

bool HoldsTwo(DType type) { return IsHalfByte(type) || type == DType::kInt4Pair; }
DType OneOf(DType type) { return type == DType::kInt4Pair ? DType::kInt4 : type; }

// The lanes of a conversion. With a type of 4 bits, each lane has two values.
class Slots {
public:
    Slots(const Api& api, Form to, Form from, Mask mask)
        : values(HoldsTwo(to.type) || HoldsTwo(from.type) ? 2 : 1),
          toSize(HoldsTwo(to.type) ? 1 : values * to.size),
          fromSize(HoldsTwo(from.type) ? 1 : values * from.size),
          isDense(to.isPair || from.isPair || toSize == fromSize),
          stride(isDense ? StrideOf(to) : std::max(toSize, fromSize)),
          lanes(kBytes / stride),
          api_(api),
          to_(to),
          fromSlot_(!isDense && fromSize < toSize ? to.slot * fromSize : 0),
          toSlot_(!isDense && toSize < fromSize ? to.slot * toSize : 0),
          bits_(api, mask, 1),
          mask_(mask) {}

    void Extract(Result& dense, const Bytes& source) const {
        dense.Take(0, fromSize, source.From(fromSlot_), isDense ? fromSize : stride, fromSize, lanes);
    }

    // `dense` has the results, and `source` the marks of what they were made from.
    void Commit(Register* dst, const uint8_t* dense, const Bytes& source) const {
        const Active whole(api_, mask_, stride);
        const Counted counted(api_, &whole);
        const uint32_t step = isDense ? toSize : stride;
        whole.Narrow(source.loads);
        Result result(source.loads | bits_.loads);
        result.Zero(0, BytesOf(to_));
        CopyPieces(result.bytes + toSlot_, step, dense, toSize, toSize, lanes);
        const bool isPlain = whole.isFull && fromSlot_ == 0 && source.marks == nullptr && bits_.mark == 0;
        for (uint32_t lane = 0; !isPlain && lane < lanes; ++lane) {
            // The mask goes by the source's elements.
            const uint32_t bit = lane * stride + fromSlot_, at = lane * step + toSlot_;
            bits_[bit] ? result.AddMark(at, toSize, source.MarkOf(lane * fromSize, fromSize)) : result.Zero(at, toSize);
            result.AddMark(at, toSize, bits_.MarkOf(bit));
        }
        if (to_.merges) result.ApplyMask(api_, to_, dst, Active(api_, mask_, StrideOf(to_)));
        result.Commit(dst, to_);
    }

    const uint32_t values, toSize, fromSize;
    const bool isDense;
    const uint32_t stride, lanes;

private:
    const Api& api_;
    const Form to_;
    const uint32_t fromSlot_, toSlot_;
    const Active bits_;
    const Mask mask_;
};

void RequireLayout(const Api& api, Form to, Form from) {
    const bool holdsTwo = HoldsTwo(to.type) || HoldsTwo(from.type);
    const int slots = holdsTwo ? 4 : std::max(to.size, from.size) / std::min(to.size, from.size);
    if (slots == 1 || to.isPair || from.isPair || to.slot < slots) return;
    Report(rules::kArgument, "Set the layoutMode of the CastTrait.",
           "%s from %s to %s needs a RegLayout from ZERO to %s", api.name, NameOf(from.type), NameOf(to.type),
           slots == 2 ? "ONE" : "THREE");
}

// CANN only shifts the exponent, so 2^-127 becomes zero and an infinity becomes NaN.
void ConvertExponents(uint8_t* to, const uint8_t* from, bool widens) {
    for (uint32_t lane = 0; lane < kBytes / 2; ++lane) {
        if (widens) {
            SetElement<uint16_t>(to, lane, from[lane] == UINT8_MAX ? 0x7fc0 : from[lane] << 7);
        } else {
            to[lane] = Element<uint16_t>(from, lane) >> 7;
        }
    }
}

}  // namespace

void CastLanes(const Api& api, Form to, Form from, bool saturates, Register* dst, Register* src, Mask mask) {
    // RoundMode::UNKNOWN and the others that are no Rounding select the same instruction as CAST_HYBRID.
    const Rounding rounding = std::min(to.rounding, Rounding::kHybrid);
    if (!ValidateRounding(api, {from.type, to.type, rounding})) return;
    RequireLayout(api, to, from);
    const Slots slots(api, to, from, mask);
    Result dense;
    slots.Extract(dense, Source(api, src, from));
    uint8_t converted[kPairBytes];
    if (to.type == DType::kFp8E8m0 || from.type == DType::kFp8E8m0) {
        ConvertExponents(converted, dense.bytes, from.type == DType::kFp8E8m0);
        // It also works in the source's register.
        src->life = 0;
    } else {
        const bool isExact = rounding == Rounding::kHybrid && to.type != DType::kHif8;
        Convert(converted, OneOf(to.type), dense.bytes, OneOf(from.type), slots.lanes * slots.values,
                isExact ? Rounding::kDefault : rounding, CastOverflow(OneOf(to.type), OneOf(from.type), saturates));
    }
    slots.Commit(dst, converted, dense.View());
}

void ExpOfDifference(const Api& api, Form to, Form from, Register* dst, In left, In right, Mask mask) {
    const Slots slots(api, to, from, mask);
    Result first, second;
    slots.Extract(first, Source(api, left, from));
    slots.Extract(second, Source(api, right, from));
    const Floats x(first.bytes, from.type, slots.lanes), y(second.bytes, from.type, slots.lanes);
    uint8_t values[kBytes];
    for (uint32_t lane = 0; lane < slots.lanes; ++lane) SetElement(values, lane, expf(x[lane] - y[lane]));
    FlushSubnormals(values, values, DType::kFloat);
    first.MarkLike(second.View(), from);
    slots.Commit(dst, values, first.View());
}

void CastProduct(const Api& api, Form to, Register* dst, In src, float factor, Mask mask) {
    const Form from = FormOfSize(sizeof(float));
    const Slots slots(api, to, from, mask);
    const Source source(api, src, from);
    Floats products(source.bytes, DType::kFloat, slots.lanes);
    for (uint32_t lane = 0; lane < slots.lanes; ++lane) products[lane] *= factor;
    uint8_t values[kBytes];
    Convert(values, to.type, products.Data(), DType::kFloat, slots.lanes, Rounding::kNearestAway);
    Saturate(values, to.type, slots.lanes);
    slots.Commit(dst, values, source);
}

// Each step rounds to the parts' type, as on a device.
void Magnitude(const Api& api, Form to, Form from, Register* dst, In src, Mask mask) {
    const Active active(api, mask, StrideOf(from));
    const Counted counted(api, &active);
    const Source source(api, src, from);
    const uint32_t lanes = LanesOf(from), size = to.size;
    uint8_t parts[2][kBytes];
    for (uint32_t part = 0; part < 2; ++part) {
        CopyPieces(parts[part], size, source.bytes + part * size, from.size, size, lanes);
        Compute(Operation::kMul, to.type, parts[part], parts[part], parts[part], lanes);
    }
    Result result(source.loads);
    result.Zero(0, kBytes);
    Compute(Operation::kAdd, to.type, result.bytes, parts[0], parts[1], lanes);
    FlushSubnormals(result.bytes, result.bytes, to.type);
    Compute(Operation::kSqrt, to.type, result.bytes, result.bytes, result.bytes, lanes);
    for (uint32_t lane = 0; lane < lanes; ++lane) {
        result.AddMark(lane * size, size, source.MarkOf(lane * from.size, from.size));
    }
    result.Commit(api, dst, to, active);
}

void Repack(const Api& api, Form to, Form from, Register* dst, In src) {
    const Counted counted(api);
    const Source source(api, src, from);
    const bool isPair = to.isPair || from.isPair;
    if (isPair && to.slot != 0) {
        Report(rules::kArgumentUndocumented, "Use HighLowPart::LOWEST.",
               "%s takes HighLowPart::HIGHEST for LOWEST with RegTraitNumTwo", api.name);
    }
    const uint32_t half = isPair ? 0 : to.slot * kBytes / 2;
    Result result;
    result.Zero(0, BytesOf(to));
    if (to.size < from.size) {
        result.Take(half, to.size, source, from.size, to.size, LanesOf(from));
        return result.Commit(dst, to);
    }
    result.Take(0, to.size, source.From(half), from.size, from.size, LanesOf(to));
    for (uint32_t at = from.size; Contains(apis::kI8 | apis::kI16 | apis::kI32, from.type) && at < BytesOf(to);
         at += to.size) {
        if (result.bytes[at - 1] > INT8_MAX) memset(result.bytes + at, UINT8_MAX, from.size);
        result.AddMark(at, from.size, result.View().MarkOf(at - 1, 1));
    }
    result.Commit(dst, to);
}

}  // namespace opsbuild::emu::reg
