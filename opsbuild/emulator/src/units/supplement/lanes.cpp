// The functions of each element. Where CANN's code is accurate to the last bits, this takes the function itself.
#include <algorithm>
#include <array>

#include "opsbuild_emu/supplement.h"
#include "units/advanced/steps.h"
#include "units/advanced/traced.h"

namespace opsbuild::emu::supplement {
namespace {

constexpr size_t kMostSources = std::extent_v<decltype(LaneCall::sources)>;

// Integers are held sign-extended, so that only their order depends on the type.
using Words = std::vector<uint64_t>;

bool IsSignedInteger(DType type) { return Contains(apis::kI8 | apis::kI16 | apis::kI32 | apis::kI64, type); }

Words WordsIn(const Elements& elements, DType type) {
    Words words(elements.Size());
    const int spare = 64 - 8 * elements.width;
    WithWidth(elements.width, [&](auto word) {
        for (size_t at = 0; at < words.size(); ++at) words[at] = LoadAt<decltype(word)>(elements.bytes.data(), at);
    });
    if (!IsSignedInteger(type)) return words;
    for (uint64_t& word : words) word = static_cast<int64_t>(word << spare) >> spare;
    return words;
}

// Wraps on overflow. A negative exponent gives the reciprocal, truncated.
uint64_t IntegerPower(uint64_t base, uint64_t exponent, bool isSigned) {
    if (isSigned && static_cast<int64_t>(exponent) < 0) {
        return base == 1 || base == ~0ULL ? (exponent % 2 != 0 ? base : 1) : 0;
    }
    uint64_t product = 1;
    for (; exponent != 0; exponent /= 2, base *= base) product *= exponent % 2 != 0 ? base : 1;
    return product;
}

// The quotient is rounded, so the result may be off by the divisor.
float FusedFmod(float x, float y) {
    if (isinf(y)) return isinf(x) ? NAN : x;
    return x == 0 && y != 0 && !isnan(y) ? x : fmaf(truncf(Flushed(x) / Flushed(y)), -y, x);
}

// Rounded once. A double holds the exact product, and the sum nearly always.
float FusedMultiplyAdd(float x, float y, float z, DType type) {
    if (type == DType::kFloat) return fmaf(x, y, z);
    const double sum = static_cast<double>(x) * y + z;
    const float nearest = sum;
    uint32_t bits;
    memcpy(&bits, &nearest, sizeof(bits));
    // Rounding to odd keeps the second rounding right.
    return nearest == sum || bits % 2 != 0 || isnan(sum) ? nearest
                                                         : nextafterf(nearest, sum > nearest ? INFINITY : -INFINITY);
}

#define OPSBUILD_CASE(op, expression) \
    case LaneOp::op:                  \
        return expression

uint64_t OnWords(LaneOp op, uint64_t x, uint64_t y, uint64_t z, bool isSigned) {
    const auto less = [&](uint64_t left, uint64_t right) {
        return isSigned ? static_cast<int64_t>(left) < static_cast<int64_t>(right) : left < right;
    };
    switch (op) {
        OPSBUILD_CASE(kBitwiseAnd, x & y);
        OPSBUILD_CASE(kBitwiseOr, x | y);
        OPSBUILD_CASE(kBitwiseXor, x ^ y);
        OPSBUILD_CASE(kBitwiseNot, ~x);
        OPSBUILD_CASE(kWhere, z != 0 ? x : y);
        OPSBUILD_CASE(kLogicalAnd, x != 0 && y != 0);
        OPSBUILD_CASE(kLogicalOr, x != 0 || y != 0);
        OPSBUILD_CASE(kLogicalXor, (x != 0) != (y != 0));
        OPSBUILD_CASE(kLogicalNot, x == 0);
        OPSBUILD_CASE(kClamp, std::min(std::max(x, y, less), z, less));
        OPSBUILD_CASE(kSign, less(0, x) - less(x, 0));
        OPSBUILD_CASE(kPower, IntegerPower(x, y, isSigned));
        default:
            __builtin_unreachable();
    }
}

float OnReals(LaneOp op, float x, float y, float z, DType type) {
    switch (op) {
        OPSBUILD_CASE(kLogicalAnd, x != 0 && y != 0);
        OPSBUILD_CASE(kLogicalOr, x != 0 || y != 0);
        OPSBUILD_CASE(kLogicalXor, (x != 0) != (y != 0));
        OPSBUILD_CASE(kLogicalNot, x == 0);
        OPSBUILD_CASE(kClamp, AtMost(AtLeast(x, y), z));
        OPSBUILD_CASE(kSign, (x > 0) - (x < 0));
        OPSBUILD_CASE(kPower, Flushed(powf(x, y)));
        OPSBUILD_CASE(kIsInf, isinf(x) != 0);
        OPSBUILD_CASE(kIsNan, isnan(x) != 0);
        OPSBUILD_CASE(kIsFinite, isfinite(x) != 0);
        OPSBUILD_CASE(kRint, nearbyintf(x));
        OPSBUILD_CASE(kFma, FusedMultiplyAdd(x, y, z, type));
        OPSBUILD_CASE(kHypot, hypotf(x, y));
        OPSBUILD_CASE(kSin, sinf(x));
        OPSBUILD_CASE(kCos, cosf(x));
        OPSBUILD_CASE(kTanh, tanhf(x));
        OPSBUILD_CASE(kErf, erff(x));
        OPSBUILD_CASE(kAtan, atanf(x));
        OPSBUILD_CASE(kFmod, FusedFmod(x, y));
        OPSBUILD_CASE(kIteratedFmod, fmodf(x, y));
        default:
            __builtin_unreachable();
    }
}

#undef OPSBUILD_CASE

// Taking whole turns off an angle keeps two words for each element, and with float a table.
uint64_t AngleBytes(uint64_t count, DType type) {
    return 2 * sizeof(float) * RoundUp(count, 32) + (type == DType::kFloat ? kBlockBytes : 0);
}

class LaneRun {
public:
    LaneRun(const Api& api, const LaneCall& lanes, const Scratch& temporary, uint32_t count)
        : lanes_(lanes), type_(lanes.sources[0].array.type), count_(count), call_(api, temporary) {
        call_.RequireRoom(lanes.dst, count);
        for (size_t at = 0; at < lanes.sourceCount; ++at) sources_[at] = Load(lanes.sources[at]);
    }

    void Run() {
        IsFloating(type_) && lanes_.op != LaneOp::kWhere ? RunOnReals() : RunOnWords();
        for (size_t at = 0; at < lanes_.sourceCount; ++at) {
            const LaneSource& source = lanes_.sources[at];
            call_.RequireApart(lanes_.dst, count_, source.array, source.firstOnly ? 1 : count_,
                               IsReadAgain(at) ? InPlace::kWrong : InPlace::kUndocumented);
        }
        UseTemporary();
    }

private:
    Elements Load(const LaneSource& source) {
        if (Given(source.array) && !source.firstOnly) return call_.LoadElements(source.array, OneRow(count_));
        Elements all = Elements::For({BytesOf(source.array.type), {}, {}}, count_);
        if (!Given(source.array)) {
            all.Fill(0, count_, &source.scalar);
            return all;
        }
        const Elements first = call_.LoadElement(source.array);
        all.Fill(0, count_, first.bytes.data(), first.TaintAt(0));
        return all;
    }

    bool AnyTainted() const {
        return std::any_of(sources_.begin(), sources_.end(), [](const Elements& each) { return !each.taints.empty(); });
    }

    // Where takes nothing from the source that it does not choose.
    Taint TaintAt(size_t lane) const {
        const bool chooses = lanes_.op == LaneOp::kWhere;
        for (size_t at = 0; at < lanes_.sourceCount; ++at) {
            if (chooses && at == (sources_[2].bytes[lane] != 0 ? 1U : 0U)) continue;
            if (const Taint taint = sources_[at].TaintAt(lane)) return taint;
        }
        return 0;
    }

    void RunOnWords() {
        std::array<Words, kMostSources> in;
        for (size_t at = 0; at < kMostSources; ++at) {
            in[at] = at < lanes_.sourceCount ? WordsIn(sources_[at], lanes_.sources[at].array.type) : Words(count_);
        }
        Elements results = Elements::For({BytesOf(lanes_.dst.type), {}, {}}, count_);
        const bool isSigned = IsSignedInteger(type_);
        WithWidth(results.width, [&](auto word) {
            for (size_t at = 0; at < count_; ++at) {
                word = OnWords(lanes_.op, in[0][at], in[1][at], in[2][at], isSigned);
                StoreAt(results.bytes.data(), at, word);
            }
        });
        results.taints.resize(AnyTainted() ? count_ : 0);
        for (size_t at = 0; at < results.taints.size(); ++at) results.taints[at] = TaintAt(at);
        call_.Store(lanes_.dst, results);
    }

    void RunOnReals() {
        for (size_t at = 0; at < kMostSources; ++at) {
            reals_[at].resize(count_);
            if (at < lanes_.sourceCount)
                Convert(reals_[at].data(), DType::kFloat, sources_[at].bytes.data(), type_, count_);
        }
        Values results(count_);
        const bool tainted = AnyTainted();
        for (size_t at = 0; at < count_; ++at) {
            results[at] = {OnReals(lanes_.op, reals_[0][at], reals_[1][at], reals_[2][at], type_),
                           tainted ? TaintAt(at) : 0};
        }
        call_.Store(lanes_.dst, results);
        if (lanes_.op == LaneOp::kIteratedFmod) CheckIterations();
    }

    // Each iteration takes 24 bits off the quotient.
    void CheckIterations() {
        for (size_t at = 0; at < count_; ++at) {
            const float x = reals_[0][at], y = reals_[1][at];
            if (!isfinite(x) || !isfinite(y) || x == 0 || y == 0 || TaintAt(at) != 0) continue;
            if (ilogbf(x) - ilogbf(y) <= 24 * static_cast<int>(lanes_.iterations)) continue;
            call_.ReportDomain(x, "whose exponent is at most 24 * iterationNum above the divisor's");
            call_.WriteGarbage(lanes_.dst, at, 1, "has computed with too few iterations");
        }
    }

    // Whether CANN's code uses the destination for work of its own while it still needs this source.
    bool IsReadAgain(size_t source) const {
        if (lanes_.op == LaneOp::kPower) {  // For the greatest exponent.
            return !IsFloating(type_) && BytesOf(type_) > 1 && Given(lanes_.sources[1].array);
        }
        const size_t whole = RoundDown(count_, kRepeatBytes / sizeof(float));
        if (lanes_.op != LaneOp::kIteratedFmod || whole == 0) return false;
        // It goes back to the dividend only for its sign.
        return source == 1 || std::any_of(&reals_[0][0], &reals_[0][0] + whole, [](float x) { return signbit(x); });
    }

    // These take as many elements at a time as they judge the buffer to hold, rounded up.
    void UseTemporary() {
        if (lanes_.op == LaneOp::kSin || lanes_.op == LaneOp::kCos) {
            const uint64_t piece = RoundUp(call_.Buffer().bytes / (2 * sizeof(float)), 32) / BytesOf(type_);
            call_.UseOnAnyChip({AngleBytes(1, type_), AngleBytes(std::min<uint64_t>(piece, count_), type_),
                                AngleBytes(count_, DType::kFloat)});
        } else if (lanes_.op == LaneOp::kPower && IsFloating(type_)) {
            constexpr uint64_t kStrips = 3;
            const uint64_t piece =
                std::min<uint64_t>(count_, RoundUp(call_.Buffer().bytes / kStrips / sizeof(float), 32));
            call_.UseOnAnyChip({kStrips * sizeof(float), sizeof(float) * ((kStrips - 1) * RoundUp(piece, 32) + piece),
                                kStrips * sizeof(float) * count_});
        }
    }

    const LaneCall& lanes_;
    const DType type_;
    const uint32_t count_;
    TracedCall call_;
    std::array<Elements, kMostSources> sources_{};
    std::array<Floats, kMostSources> reals_;
};

}  // namespace

void ComputeLanes(const Api& api, const LaneCall& call, const Scratch& temporary, int64_t count) {
    if (!HasPipe(Pipe::kVector)) return;
    const Array &first = call.sources[0].array, &second = call.sources[1].array;
    Validate(api, Converts{first.type, call.dst.type, Rounding::kDefault},
             Argument{"difference in the sources' sizes", Given(second) ? int64_t{first.size} - second.size : 0});
    const uint32_t elements = count >= 0 ? count : Given(first) ? first.size : second.size;
    if (elements != 0) LaneRun(api, call, temporary, elements).Run();
}

void SineAndCosine(const Array& sines, const Array& cosines, const Array& src, uint32_t count,
                   const Scratch& temporary) {
    if (!HasPipe(Pipe::kVector) || count == 0) return;
    TracedCall call(apis::kSinCos, temporary);
    const Values angles = call.Load(src, count);
    call.RequireApart(sines, count, cosines, count, InPlace::kWrong);
    for (const Array* dst : {&sines, &cosines}) {
        call.DiscourageOverlap(*dst, count, src, count);
        Values results = angles;
        for (Traced& each : results) each.value = dst == &sines ? sinf(each.value) : cosf(each.value);
        call.Store(*dst, results);
    }
    call.UseOnAnyChip(WhateverTheSize(AngleBytes(count, src.type), AngleBytes(count, DType::kFloat)));
}

}  // namespace opsbuild::emu::supplement
