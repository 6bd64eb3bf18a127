// Arithmetic, logic and comparisons in which each lane stands alone.
#include <math.h>

#include "machine/arithmetic.h"
#include "machine/findings.h"
#include "opsbuild_emu/spec/rules/arguments.h"
#include "units/reg/numbers.h"
#include "units/reg/values.h"

namespace opsbuild::emu::reg {
namespace {

// Of those that the other vector APIs have too.
std::optional<Operation> Shared(Op op) {
    switch (op) {
        case Op::kAbs:
            return Operation::kAbs;
        case Op::kRelu:
            return Operation::kRelu;
        case Op::kExp:
            return Operation::kExp;
        case Op::kLn:
            return Operation::kLn;
        case Op::kSqrt:
            return Operation::kSqrt;
        case Op::kAdd:
            return Operation::kAdd;
        case Op::kSub:
            return Operation::kSub;
        case Op::kMul:
            return Operation::kMul;
        case Op::kDiv:
            return Operation::kDiv;
        case Op::kMax:
            return Operation::kMax;
        case Op::kMin:
            return Operation::kMin;
        case Op::kLeakyRelu:
            return Operation::kLeakyRelu;
        case Op::kShiftLeft:
            return Operation::kShiftLeft;
        case Op::kShiftRight:
            return Operation::kShiftRight;
        default:
            return std::nullopt;
    }
}

bool IsBitwise(Op op) { return op == Op::kMove || op == Op::kNot || op == Op::kAnd || op == Op::kOr || op == Op::kXor; }
bool ReadsDestination(Op op) { return op == Op::kMulAddDst || op == Op::kMulDstAdd; }

bool Flushes(Form form) {
    const bool isLogarithm = form.op == Op::kLog2 || form.op == Op::kLog10;
    // Those two widen a half first.
    return !form.keepsSubnormals && IsFloating(form.type) &&
           (isLogarithm ? form.type == DType::kFloat
                        : form.op == Op::kExp || form.op == Op::kLn || form.op == Op::kSqrt || form.op == Op::kDiv);
}

void ComputeBits(Op op, uint8_t* to, const uint8_t* left, const uint8_t* right, uint32_t bytes) {
    const auto each = [&](auto function) {
        for (uint32_t word = 0; word < bytes / 8; ++word) {
            SetElement<uint64_t>(to, word, function(Element<uint64_t>(left, word), Element<uint64_t>(right, word)));
        }
    };
    if (op == Op::kAnd) return each([](uint64_t x, uint64_t y) { return x & y; });
    if (op == Op::kOr) return each([](uint64_t x, uint64_t y) { return x | y; });
    if (op == Op::kXor) return each([](uint64_t x, uint64_t y) { return x ^ y; });
    each([flip = op == Op::kNot ? ~0ULL : 0](uint64_t x, uint64_t) { return x ^ flip; });
}

// With one rounding.
void MultiplyAdd(Form form, uint8_t* to, const uint8_t* left, const uint8_t* right, const uint8_t* addend) {
    const uint32_t lanes = LanesOf(form);
    if (!IsFloating(form.type)) {
        uint8_t product[kPairBytes];
        Compute(Operation::kMul, form.type, product, left, right, lanes);
        return Compute(Operation::kAdd, form.type, to, product, addend, lanes);
    }
    const Floats x(left, form.type, lanes), y(right, form.type, lanes), z(addend, form.type, lanes);
    if (form.type == DType::kFloat) {
        for (uint32_t lane = 0; lane < lanes; ++lane) SetElement(to, lane, fmaf(x[lane], y[lane], z[lane]));
        return;
    }
    double exact[kBytes / 2];
    for (uint32_t lane = 0; lane < lanes; ++lane) exact[lane] = double{x[lane]} * y[lane] + z[lane];
    Convert(to, form.type, exact, DType::kDouble, lanes);
    Saturate(to, form.type, lanes);
}

void ComputeOwn(Form form, uint8_t* to, const uint8_t* left, const uint8_t* right, const uint8_t* old) {
    const uint32_t lanes = LanesOf(form);
    if (form.op == Op::kMulAddDst) return MultiplyAdd(form, to, left, right, old);
    if (form.op == Op::kMulDstAdd) return MultiplyAdd(form, to, old, left, right);
    if (form.op == Op::kAbsSub) {
        Compute(Operation::kSub, form.type, to, left, right, lanes);
        return Compute(Operation::kAbs, form.type, to, to, to, lanes);
    }
    if (!IsFloating(form.type)) return Compute(Operation::kSub, form.type, to, Source(0, form).bytes, left, lanes);
    Floats x(left, form.type, lanes);
    if (form.op == Op::kRound) {
        RoundFloats(&x[0], &x[0], lanes, form.rounding);
        return Convert(to, form.type, &x[0], DType::kFloat, lanes);
    }
    for (uint32_t lane = 0; lane < lanes; ++lane) {
        x[lane] = form.op == Op::kNeg ? -x[lane] : form.op == Op::kLog2 ? log2f(x[lane]) : log10f(x[lane]);
    }
    x.Narrow(to);
}

// `to` is a source, or apart from it.
void ComputeValues(Form form, uint8_t* to, const uint8_t* left, const uint8_t* right, const uint8_t* old) {
    if (IsBitwise(form.op)) return ComputeBits(form.op, to, left, right, BytesOf(form));
    if (Flushes(form)) {
        uint8_t flushed[2][kBytes];
        FlushSubnormals(flushed[0], left, form.type);
        FlushSubnormals(flushed[1], right, form.type);
        form.keepsSubnormals = true;
        ComputeValues(form, to, flushed[0], flushed[1], old);
        return FlushSubnormals(to, to, form.type);
    }
    const std::optional<Operation> operation = Shared(form.op);
    if (!operation) return ComputeOwn(form, to, left, right, old);
    Compute(*operation, form.type, to, left, right, LanesOf(form));
}

// A defined byte of zeros settles And, and one of ones settles Or.
void MarkBytes(Result& result, Form form, const Bytes& left, const Bytes& right) {
    if (left.marks == nullptr && right.marks == nullptr) return;
    const int settling = form.op == Op::kAnd ? 0 : form.op == Op::kOr ? UINT8_MAX : -1;
    for (uint32_t at = 0; at < BytesOf(form); ++at) {
        const Mark one = left.MarkOf(at, 1), other = right.MarkOf(at, 1);
        const bool isSettled = (one == 0 && left.bytes[at] == settling) || (other == 0 && right.bytes[at] == settling);
        if (!isSettled) result.AddMark(at, 1, Worse(one, other));
    }
}

bool ChecksShift(Form form) { return (form.op == Op::kShiftLeft || form.op == Op::kShiftRight) && running.checks; }

void MarkNegativeShifts(const Api& api, Result& result, Form form, const Bytes& places) {
    Mark mark = 0;
    for (uint32_t at = 0; at < BytesOf(form); at += form.size) {
        if (places.bytes[at + form.size - 1] <= INT8_MAX || TaintOf(places.MarkOf(at, form.size)) != 0) continue;
        if (mark == 0) {
            mark =
                NewMark(rules::kArgumentValue, Format("%s shifts by a negative number, which is undefined", api.name),
                        "Shift by 0 or more.");
        }
        result.AddMark(at, form.size, mark);
    }
}

void ComputeGenerally(const Api& api, Form form, Register* dst, const Bytes& left, const Bytes& right,
                      const Active& active) {
    Result result(left.loads | right.loads);
    if (form.op == Op::kSelect) {
        const uint32_t size = form.size;
        active.Narrow(left.loads & ~right.loads);
        result.Take(0, left, BytesOf(form));
        active.ForEachRun(false, [&](uint32_t first, uint32_t end) {
            result.Take(first * size, right.From(first * size), (end - first) * size);
        });
        for (uint32_t lane = 0; active.mark != 0 && lane < active.Lanes(); ++lane) {
            result.AddMark(lane * size, size, active.MarkOf(lane));
        }
        result.loads |= active.loads;
        return result.Commit(dst, form);
    }
    if (ReadsDestination(form.op)) {
        const Source old(api, dst, form);
        ComputeValues(form, result.bytes, left.bytes, right.bytes, old.bytes);
        result.MarkLike(old, form);
    } else {
        ComputeValues(form, result.bytes, left.bytes, right.bytes, nullptr);
    }
    if (IsBitwise(form.op)) {
        MarkBytes(result, form, left, right);
    } else {
        result.MarkLike(left, form);
        if (right.marks != left.marks) result.MarkLike(right, form);
    }
    if (ChecksShift(form)) MarkNegativeShifts(api, result, form, right);
    result.Commit(api, dst, form, active);
}

inline void ComputeLanes(const Api& api, Form form, Register* dst, const Bytes& left, const Bytes& right, Mask mask) {
    const Active active(api, mask, StrideOf(form));
    const Counted counted(api, &active);
    const bool isPlain = active.isFull && active.mark == 0 && left.marks == nullptr && right.marks == nullptr &&
                         !form.isPair && form.op < Op::kMulAddDst && !ChecksShift(form);
    if (!isPlain) return ComputeGenerally(api, form, dst, left, right, active);
    ComputeValues(form, dst->bytes, left.bytes, right.bytes, nullptr);
    NoteWritten(*dst, left.loads | right.loads | active.loads);
}

__attribute__((noinline)) void ComputeRegisters(const Api& api, Form form, Register* dst, In left, In right,
                                                Mask mask) {
    ComputeLanes(api, form, dst, Source(api, left, form), Source(api, right, form), mask);
}

template <typename T>
void Order(const uint8_t* left, const uint8_t* right, uint32_t lanes, uint8_t* orders) {
    for (uint32_t lane = 0; lane < lanes; ++lane) {
        const T x = Element<T>(left, lane), y = Element<T>(right, lane);
        orders[lane] = x < y ? 1 : x > y ? 2 : x == y ? 4 : 8;
    }
}

void Compare(const Api& api, Form form, Predicate& dst, const Bytes& left, const Bytes& right, Mask mask) {
    constexpr uint8_t kAccepted[] = {1, 2, 4, 1 | 4, 2 | 4, 1 | 2 | 8};
    const Active active(api, mask, StrideOf(form));
    const Counted counted(api, &active);
    const uint32_t lanes = LanesOf(form), size = form.size;
    uint8_t orders[kBytes];
    if (IsFloating(form.type)) {
        const Floats x(left.bytes, form.type, lanes), y(right.bytes, form.type, lanes);
        Order<float>(x.Data(), y.Data(), lanes, orders);
    } else {
        WithInteger(form.type, [&](auto zero) { Order<decltype(zero)>(left.bytes, right.bytes, lanes, orders); });
    }
    const uint8_t accepted = kAccepted[static_cast<int>(form.op) - static_cast<int>(Op::kLess)];
    active.Narrow(left.loads | right.loads);
    Bits result(left.loads | right.loads | active.loads);
    for (uint32_t lane = 0; lane < lanes; ++lane) {
        const bool holds = (orders[lane] & accepted) != 0;
        const Mark ofValues = Worse(left.MarkOf(lane * size, size), right.MarkOf(lane * size, size));
        result.Set(lane * active.stride, holds && active[lane],
                   Worse(active[lane] ? ofValues : 0, holds || ofValues != 0 ? active.MarkOf(lane) : 0));
    }
    dst = result;
}

}  // namespace

void Lanewise(const Api& api, Form form, Register* dst, In left, In right, Mask mask) {
    const bool isQuick = form.type == DType::kFloat && form.op >= Op::kAdd && form.op <= Op::kMul && !running.counts &&
                         IsPlain(left) && IsPlain(right) && IsPlain(mask, sizeof(float));
    if (!isQuick) return ComputeRegisters(api, form, dst, left, right, mask);
    const auto each = [&](auto function) {
        for (uint32_t quad = 0; quad < kBytes / sizeof(Quad); ++quad) {
            SetElement(dst->bytes, quad, function(Element<Quad>(left->bytes, quad), Element<Quad>(right->bytes, quad)));
        }
    };
    if (form.op == Op::kAdd) each([](Quad x, Quad y) { return x + y; });
    if (form.op == Op::kSub) each([](Quad x, Quad y) { return x - y; });
    if (form.op == Op::kMul) each([](Quad x, Quad y) { return x * y; });
    NoteWritten(*dst, left->loads | right->loads | mask->loads);
}

void WithScalar(const Api& api, Form form, Register* dst, In left, uint64_t right, Mask mask) {
    if (form.op == Op::kShiftLeft || form.op == Op::kShiftRight) {
        const auto places = static_cast<int16_t>(right);
        right = places < 0 ? UINT64_MAX : places < INT8_MAX ? places : INT8_MAX;
    }
    ComputeLanes(api, form, dst, Source(api, left, form), Source(right, form), mask);
}

void CompareLanes(const Api& api, Form form, Predicate& dst, In left, In right, Mask mask) {
    Compare(api, form, dst, Source(api, left, form), Source(api, right, form), mask);
}

void CompareWithScalar(const Api& api, Form form, Predicate& dst, In left, uint64_t right, Mask mask) {
    Compare(api, form, dst, Source(api, left, form), Source(right, form), mask);
}

void MultiplyWide(const Api& api, Form form, Register* low, Register* high, In left, In right, Mask mask) {
    const Active active(api, mask, form.size);
    const Counted counted(api, &active);
    const Source x(api, left, form), y(api, right, form);
    Result halves[2] = {Result(), Result()};
    for (uint32_t lane = 0; lane < LanesOf(form); ++lane) {
        const uint64_t product = form.type == DType::kInt32
                                     ? int64_t{Element<int32_t>(x.bytes, lane)} * Element<int32_t>(y.bytes, lane)
                                     : uint64_t{Element<uint32_t>(x.bytes, lane)} * Element<uint32_t>(y.bytes, lane);
        SetElement<uint32_t>(halves[0].bytes, lane, product);
        SetElement<uint32_t>(halves[1].bytes, lane, product >> 32);
    }
    for (Result& half : halves) {
        half.MarkLike(x, form);
        half.MarkLike(y, form);
    }
    halves[0].Commit(api, low, form, active);
    halves[1].Commit(api, high, form, active);
}

void WithCarry(const Api& api, Form form, Predicate& carry, Register* dst, In left, In right, Mask carryIn, Mask mask) {
    const Active active(api, mask, form.size), incoming(api, carryIn, form.size);
    const Counted counted(api, &active);
    const Source x(api, left, form), y(api, right, form);
    const bool subtracts = form.op == Op::kSub;
    Result result(x.loads | y.loads | incoming.loads);
    Bits outgoing(result.loads | active.loads);
    for (uint32_t lane = 0, at = 0; lane < LanesOf(form); ++lane, at += form.size) {
        const uint32_t second = Element<uint32_t>(y.bytes, lane);
        const uint64_t sum = uint64_t{Element<uint32_t>(x.bytes, lane)} + (subtracts ? ~second : second) +
                             (carryIn != nullptr ? incoming[lane] : subtracts);
        const Mark mark = Worse(Worse(x.MarkOf(at, form.size), y.MarkOf(at, form.size)), incoming.MarkOf(lane));
        SetElement<uint32_t>(result.bytes, lane, sum);
        result.AddMark(at, form.size, mark);
        outgoing.Set(at, active[lane] && sum > UINT32_MAX, Worse(active[lane] ? mark : 0, active.MarkOf(lane)));
    }
    result.Commit(api, dst, form, active);
    carry = outgoing;
}

}  // namespace opsbuild::emu::reg
