// A call of an element-wise high-level API: its operands, its domain and its temporary buffer.
#include "opsbuild_emu/formulas.h"

#include <math.h>

#include <algorithm>

#include "opsbuild_emu/spec/archs.h"
#include "units/advanced/call.h"
#include "units/advanced/values.h"

namespace opsbuild::emu::advanced {
namespace {

using apis::Mode;
using Integers = std::vector<int32_t>;

bool Contains(const apis::Domain& domain, float x) {
    if (domain.open) return x > domain.least && x < domain.most && fabsf(x) > domain.leastMagnitude;
    return x >= domain.least && x <= domain.most && fabsf(x) >= domain.leastMagnitude;
}

float GarbageAsFloat(DType type) {
    const uint8_t bytes[] = {kGarbage, kGarbage, kGarbage, kGarbage};
    float value;
    Convert(&value, DType::kFloat, bytes, type, 1);
    return value;
}

class FunctionCall {
public:
    FunctionCall(const Api& api, const Function& function, const FunctionOperands& operands, uint32_t count)
        : api_(api), function_(function), operands_(operands), count_(count), call_(api) {}

    void Run(const Scratch& temporary) {
        const Lineage lineage{Spread::kLanes, {{operands_.src, OneRow(count_)}, {operands_.src1, OneRow(count_)}}};
        IsFloating(operands_.src.type) ? RunOnReals(lineage) : RunOnIntegers(lineage);
        const bool inUb = kArchs[ThisCore().arch].vectorRegisterBytes == 0;
        const apis::Usage* usage = inUb ? FindUsage(api_, operands_.src.type, function_.mode) : nullptr;
        CheckOverlap(usage != nullptr ? usage->reread : apis::kNeither);
        if (!inUb) call_.UseTemporary(temporary, SpilledBytes());
        if (usage == nullptr) return;
        UseStrips(*usage, temporary);
        if (usage->mode == Mode::kReusingSource) call_.OverwriteSource(operands_.src, count_);
    }

private:
    bool HasBase() const { return function_.formula == Formula::kPower || function_.formula == Formula::kScalarPower; }

    // With vector registers, only these two keep anything in UB: copies of all the elements, as float.
    uint64_t SpilledBytes() const {
        if (function_.formula == Formula::kLgamma) return sizeof(float) * count_;
        const bool widens = function_.formula == Formula::kDigamma && operands_.src.type == DType::kHalf;
        return widens ? sizeof(float) * (RoundUp(count_, 16) + count_) : 0;
    }

    void RunOnReals(const Lineage& lineage) {
        const Floats x = call_.Read(operands_.src, count_);
        const Floats y = Given(operands_.src1) ? call_.Read(operands_.src1, count_) : Floats();
        Floats results = x;
        ComputeReals(function_, operands_.src.type, results.data(), y.empty() ? nullptr : y.data(), count_);
        call_.Write(operands_.dst, results, lineage);
        if (api_.domain != nullptr) CheckDomain(*api_.domain, x);
        // Power goes back to its base only for the sign.
        firstIsSpare_ = HasBase();
        for (size_t at = 0; at < count_ && firstIsSpare_; ++at) {
            firstIsSpare_ = !signbit(x[at]) || (!signbit(results[at]) && !isnan(results[at]));
        }
    }

    Integers ReadIntegers(const Array& array) {
        if (!Given(array)) return {};
        const Bytes bytes = call_.ReadBytes(array, OneRow(count_));
        Integers values(count_);
        const bool narrow = BytesOf(array.type) == sizeof(int16_t);
        for (size_t at = 0; at < count_; ++at) {
            values[at] = narrow ? LoadAt<int16_t>(bytes.data(), at) : LoadAt<int32_t>(bytes.data(), at);
        }
        return values;
    }

    void RunOnIntegers(const Lineage& lineage) {
        Integers x = ReadIntegers(operands_.src);
        const Integers y = ReadIntegers(operands_.src1);
        if (function_.formula == Formula::kXor) {
            // It first keeps the bits that both sources have, so a source with no others loses nothing.
            const auto within = [](int32_t part, int32_t whole) { return (part & ~whole) == 0; };
            firstIsSpare_ = std::equal(x.begin(), x.end(), y.begin(), within);
            secondIsSpare_ = std::equal(y.begin(), y.end(), x.begin(), within);
        }
        ComputeIntegers(function_, x.data(), y.empty() ? nullptr : y.data(), count_);
        const size_t width = BytesOf(operands_.dst.type);
        Bytes results(count_ * width);
        for (size_t at = 0; at < count_; ++at) memcpy(&results[at * width], &x[at], width);
        call_.WriteBytes(operands_.dst, OneRow(count_), results.data(), lineage);
        // Power goes back to its base only for what squaring alone does not give.
        const auto squaresOnly = [](int64_t exponent) { return __builtin_popcountll(llabs(exponent)) <= 1; };
        firstIsSpare_ |=
            HasBase() && (y.empty() ? squaresOnly(function_.constant) : std::all_of(y.begin(), y.end(), squaresOnly));
    }

    // Garbage is left to the rule for unwritten data, since it may be padding that the kernel throws away.
    void CheckDomain(const apis::Domain& domain, const Floats& x) {
        const float garbage = GarbageAsFloat(operands_.src.type);
        for (size_t at = 0; at < count_; ++at) {
            if (Contains(domain, x[at]) || isnan(x[at]) || x[at] == garbage) continue;
            call_.ReportDomain(x[at], domain.text);
            if (domain.wrongPast != 0 && isfinite(x[at]) && fabsf(x[at]) > domain.wrongPast) {
                call_.WriteGarbage(operands_.dst, at, 1, "has computed from a value outside its domain");
            }
        }
    }

    void CheckOverlap(apis::Reread reread) const {
        const InPlace harmless = api_.overlap == apis::Overlap::kInPlace ? InPlace::kAllowed : InPlace::kUndocumented;
        const auto check = [&](const Array& source, bool stillNeeded) {
            call_.RequireApart(operands_.dst, count_, source, count_, stillNeeded ? InPlace::kWrong : harmless);
        };
        check(operands_.src, (reread & apis::kFirst) != 0 && !firstIsSpare_ && !IsIntegerExponent());
        if (function_.formula != Formula::kAxpy)
            check(operands_.src1, (reread & apis::kSecond) != 0 && !secondIsSpare_);
    }

    // The first tensor of a power of a scalar is the exponent, which with integers is read only once.
    bool IsIntegerExponent() const {
        return function_.formula == Formula::kPowerOfScalar && !IsFloating(operands_.src.type);
    }

    void UseStrips(const apis::Usage& usage, const Scratch& temporary) {
        const apis::Strips& strips = usage.strips;
        if (strips.count == 0) return;
        const Scratch claimed = call_.Claim(temporary, NeededBytes(strips), usage.asked.leastBytes);
        if (claimed.bytes < NeededBytes(strips)) return;
        const size_t room = (claimed.bytes - strips.headerBytes) / strips.count / strips.elementBytes;
        const size_t capacity = room / strips.step * strips.step;
        const size_t used = std::min<size_t>(count_, capacity);
        const size_t stride = strips.spacing == apis::Spacing::kPacked ? RoundUp(used, strips.step) : capacity;
        call_.Overwrite(claimed, 0, strips.headerBytes);
        for (int strip = 0; strip < strips.count - strips.idle; ++strip) {
            call_.Overwrite(claimed, strips.headerBytes + strip * stride * strips.elementBytes,
                            used * strips.elementBytes);
        }
    }

    const Api& api_;
    const Function& function_;
    const FunctionOperands& operands_;
    const uint32_t count_;
    Call call_;
    bool firstIsSpare_ = false;  // With these values, reading the first source again changes nothing.
    bool secondIsSpare_ = false;
};

}  // namespace

void Evaluate(const Api& api, const Function& function, const FunctionOperands& operands, const Scratch& temporary,
              int64_t count) {
    if (!HasPipe(Pipe::kVector)) return;
    Validate(api, operands.src.type);
    if (Given(operands.src1)) {
        const int64_t difference = int64_t{operands.src.size} - operands.src1.size;
        Validate(api, Src1(operands.src1.place), Argument{"difference in the sources' sizes", difference},
                 Argument{"difference in the whole sources' sizes", count == kWhole ? difference : 0});
    }
    const uint32_t elements = count == kWhole ? operands.src.size : count;
    if (elements != 0) FunctionCall(api, function, operands, elements).Run(temporary);
}

}  // namespace opsbuild::emu::advanced
