// Instructions that fill a register, reduce one, or move values between its lanes.
#include <math.h>

#include <limits>

#include "machine/arithmetic.h"
#include "opsbuild_emu/spec/rules/arguments.h"
#include "units/reg/numbers.h"
#include "units/reg/squeezed.h"

namespace opsbuild::emu::reg {
namespace {

// What an idle lane counts as.
uint64_t Neutral(Op op, DType type) {
    if (op == Op::kAdd) return 0;
    const float infinity = op == Op::kMax ? -INFINITY : INFINITY;
    if (IsFloating(type)) return type == DType::kHalf ? ScalarBits(Half(infinity)) : ScalarBits(infinity);
    uint64_t bits = 0;
    WithInteger(type, [&](auto zero) {
        using Limits = std::numeric_limits<decltype(zero)>;
        bits = op == Op::kMax ? Limits::min() : Limits::max();
    });
    return bits;
}

// The first active lane that holds the value. Any NaN matches another.
uint32_t IndexOf(const uint8_t* value, const uint8_t* bytes, Form form, const Active& active) {
    const auto isNan = [&](const uint8_t* at) { return IsFloating(form.type) && isnan(Floats(at, form.type, 1)[0]); };
    const bool wantsNan = isNan(value);
    for (uint32_t lane = 0; lane < active.Lanes(); ++lane, bytes += form.size) {
        if (active[lane] && (wantsNan ? isNan(bytes) : memcmp(bytes, value, form.size) == 0)) return lane;
    }
    return 0;
}

}  // namespace

void Fill(const Api& api, Form form, Register* dst, uint64_t value, Mask mask) {
    const Active active(api, mask, StrideOf(form));
    const Counted counted(api, &active);
    Result result;
    result.Take(0, Source(value, form), BytesOf(form));
    result.Commit(api, dst, form, active);
}

void Spread(const Api& api, Form form, Register* dst, In src, Mask mask) {
    if (form.slot != 0) Unsupported(api.name, "with HighLowPart::HIGHEST, which its page rules out");
    const Active active(api, mask, StrideOf(form));
    const Counted counted(api, &active);
    Result result;
    result.Take(0, form.size, Source(api, src, form), 0, form.size, LanesOf(form));
    NarrowLoads(result.loads, 1, LanesOf(form));
    result.Commit(api, dst, form, active);
}

void Sequence(const Api& api, Form form, Register* dst, uint64_t least, bool descends) {
    const Counted counted(api);
    if (descends && form.size == 8 && !form.isPair) {
        descends = false;
        Report(rules::kArgumentValue, "Use RegTraitNumTwo.", "%s of int64_t in one register ignores DECREASE_ORDER",
               api.name);
    }
    const uint32_t lanes = LanesOf(form);
    const Source first(least, form);
    Result result(first.loads);
    if (IsFloating(form.type)) {
        Floats values(first.bytes, form.type, lanes);
        for (uint32_t lane = 0; lane < lanes; ++lane) values[lane] += descends ? lanes - 1 - lane : lane;
        values.Narrow(result.bytes);
    } else {
        uint64_t values[kBytes];
        for (uint32_t lane = 0; lane < lanes; ++lane) values[lane] = least + (descends ? lanes - 1 - lane : lane);
        CopyPieces(result.bytes, form.size, reinterpret_cast<uint8_t*>(values), sizeof(uint64_t), form.size, lanes);
    }
    result.Commit(dst, form);
}

void Weave(const Api& api, Form form, bool undoes, Register* dst0, Register* dst1, In src0, In src1) {
    const Counted counted(api);
    if (dst0 == dst1) {
        Report(rules::kOverlap, "Give each result a register.", "%s has one register for both results", api.name);
    }
    // CANN weaves the halves of complex32 as if they were in one register.
    if (form.isPair && form.size != 8) Unsupported(api.name, "of complex32 with RegTraitNumTwo");
    const Source first(api, src0, form), second(api, src1, form);
    const uint32_t size = form.size, half = BytesOf(form) / 2, count = LanesOf(form) / 2;
    Result results[2] = {Result(), Result()};
    for (uint32_t part = 0; part < 2; ++part) {
        if (undoes) {
            results[part].Take(0, size, first.From(part * size), 2 * size, size, count);
            results[part].Take(half, size, second.From(part * size), 2 * size, size, count);
        } else {
            results[part].Take(0, 2 * size, first.From(part * half), size, size, count);
            results[part].Take(size, 2 * size, second.From(part * half), size, size, count);
        }
    }
    results[0].Commit(dst0, form);
    results[1].Commit(dst1, form);
}

void Permute(const Api& api, Form form, Register* dst, In src, In index) {
    const Counted counted(api);
    const Source source(api, src, form), indices(api, index, form);
    Result result;
    // The low byte holds all of an index that counts.
    for (uint32_t at = 0; at < kBytes; at += form.size) {
        result.Take(at, source.From(indices.bytes[at] * form.size % kBytes), form.size);
        result.AddMark(at, form.size, indices.MarkOf(at, 1));
    }
    result.loads |= indices.loads;
    result.Commit(dst, form);
}

void Compress(const Api& api, Form form, bool counts, Register* dst, In src, Mask mask) {
    const Active active(api, mask, form.size);
    const Counted counted(api, &active);
    const Source source(api, src, form);
    active.Spend(source.loads);
    Result result(active.loads);
    result.Zero(0, kBytes);
    uint32_t bytes = 0;
    Mark doubt = 0;
    for (uint32_t lane = 0; lane < active.Lanes(); ++lane) {
        doubt = Worse(doubt, active.MarkOf(lane));
        if (!active[lane]) continue;
        result.Take(bytes, source.From(lane * form.size), form.size);
        result.AddMark(bytes, form.size, doubt);
        bytes += form.size;
    }
    result.AddMark(bytes, kBytes - bytes, doubt);
    result.Commit(dst, form);
    if (counts) NoteSqueezed(api, bytes, TaintOf(doubt));
}

void CountBefore(const Api& api, Form form, Register* dst, Mask mask) {
    const Active active(api, mask, form.size);
    const Counted counted(api, &active);
    Result result(active.loads);
    Mark doubt = 0;
    for (uint32_t lane = 0, count = 0; lane < active.Lanes(); count += active[lane++]) {
        memcpy(result.bytes + lane * form.size, &count, form.size);
        result.AddMark(lane * form.size, form.size, doubt);
        doubt = Worse(doubt, active.MarkOf(lane));
    }
    result.Commit(dst, form);
}

void CountValues(const Api& api, uint32_t least, bool accumulates, Register* dst, In src, Mask mask) {
    const Form form = FormOfSize(sizeof(uint16_t));
    const Active active(api, mask, 1);
    const Counted counted(api, &active);
    const Source source(api, src, form), old(api, dst, form);
    active.Spend(source.loads);
    uint16_t counts[kBytes] = {};
    Mark doubt = 0;
    for (uint32_t lane = 0; lane < kBytes; ++lane) {
        counts[source.bytes[lane]] += active[lane];
        doubt = Worse(doubt, Worse(active[lane] ? source.MarkOf(lane, 1) : 0, active.MarkOf(lane)));
    }
    for (uint32_t value = 1; accumulates && value < kBytes; ++value) counts[value] += counts[value - 1];
    Result result(source.loads | active.loads);
    for (uint32_t lane = 0; lane < LanesOf(form); ++lane) {
        SetElement<uint16_t>(result.bytes, lane, Element<uint16_t>(old.bytes, lane) + counts[least + lane]);
    }
    result.MarkLike(old, form);
    result.AddMark(0, kBytes, doubt);
    result.Commit(dst, form);
}

void ReduceLanes(const Api& api, Form to, Form from, uint32_t group, Register* dst, In src, Mask mask) {
    const Active active(api, mask, StrideOf(from));
    const Counted counted(api, &active);
    const Source source(api, src, from), neutral(Neutral(to.op, to.type), FormOfSize(to.size, true));
    const uint32_t lanes = LanesOf(from), size = to.size;
    active.Spend(source.loads);
    Result result(source.loads | active.loads);
    uint8_t* const values = result.bytes;
    Convert(values, to.type, source.bytes, from.type, lanes);
    active.ForEachRun(false, [&](uint32_t first, uint32_t end) {
        memcpy(values + first * size, neutral.bytes, (end - first) * size);
    });
    // A tree of neighbours, in which each sum is rounded.
    const Operation operation = to.op == Op::kAdd   ? Operation::kAdd
                                : to.op == Op::kMax ? Operation::kMax
                                                    : Operation::kMin;
    uint32_t count = lanes;
    while (count > lanes / group) {
        uint8_t sides[2][kBytes];
        count /= 2;
        for (uint32_t side = 0; side < 2; ++side)
            CopyPieces(sides[side], size, values + side * size, 2 * size, size, count);
        Compute(operation, to.type, values, sides[0], sides[1], count);
    }
    result.Zero(count * size, kPairBytes - count * size);
    const bool hasIndex = count == 1 && to.op != Op::kAdd;
    if (hasIndex) values[size] = IndexOf(values, source.bytes, from, active);
    for (uint32_t lane = 0; (source.marks != nullptr || active.mark != 0) && lane < lanes; ++lane) {
        const Mark mark = Worse(active[lane] ? source.MarkOf(lane * from.size, from.size) : 0, active.MarkOf(lane));
        result.AddMark(lane / group * size, hasIndex ? 2 * size : size, mark);
    }
    result.Commit(dst, to);
}

}  // namespace opsbuild::emu::reg
