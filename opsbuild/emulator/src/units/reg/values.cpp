#include "units/reg/values.h"

#include <algorithm>
#include <vector>

#include "machine/findings.h"
#include "opsbuild_emu/spec/rules/registers.h"
#include "units/reg/watch.h"

namespace opsbuild::emu::reg {
namespace {

std::vector<Taint>& taints = *new std::vector<Taint>(1);

Mark UnsetMark(const Api& api, const Tracked& stale, const char* kind) {
    if (!running.checks) return 0;
    return NewMark(rules::kUnsetRegister,
                   Format("%s reads a %s that %s", api.name, kind,
                          stale.life == 0 ? "nothing has written" : "an earlier vector function wrote"),
                   "Write the register in this vector function first, or leave these lanes out.");
}

template <size_t size>
void CopySized(uint8_t* to, size_t toStep, const uint8_t* from, size_t fromStep, size_t count) {
    for (; count != 0; --count, to += toStep, from += fromStep) memcpy(to, from, size);
}

}  // namespace

Running running;

Mark MarkOf(Taint taint) {
    const size_t known = std::find(taints.begin(), taints.end(), taint) - taints.begin();
    // Past the last mark the bytes are still followed, under another's name.
    if (known >= kSpare) return kSpare - 1;
    if (known == taints.size()) taints.push_back(taint);
    return known;
}

Mark NewMark(const Rule& rule, const std::string& text, const char* fix, uint32_t otherSite) {
    return running.checks ? MarkOf(NewTaint(rule, InCFunction(text), fix, otherSite)) : 0;
}

Taint TaintOf(Mark mark) {
    if (mark == kSpare) return UseSpareBytes(), 0;
    return taints[std::min<size_t>(mark, taints.size() - 1)];
}

void ForgetMarks() { taints.resize(1); }

Mark WorseOfTwo(Mark one, Mark other) { return WorseTaint(TaintOf(one), TaintOf(other)) == TaintOf(one) ? one : other; }

void Revive(const Api& api, const Register& stale) {
    auto& own = const_cast<Register&>(stale);
    const Mark mark = UnsetMark(api, stale, "register");
    if (own.life == 0) memset(own.bytes, kGarbage, kBytes);
    NoteWritten(own, 0);
    own.isMarked = mark != 0;
    memset(own.marks, mark, kBytes);
}

void Revive(const Api& api, const Predicate& stale) {
    auto& own = const_cast<Predicate&>(stale);
    own.mark = UnsetMark(api, stale, "mask");
    if (own.life == 0) memset(own.bits, kGarbage, sizeof(own.bits));
    memset(own.unsure, 0xff, sizeof(own.unsure));
    own.life = running.life;
    own.loads = 0;
}

void CopyPieces(uint8_t* to, size_t toStep, const uint8_t* from, size_t fromStep, size_t size, size_t count) {
    if (size == 1) return CopySized<1>(to, toStep, from, fromStep, count);
    if (size == 2) return CopySized<2>(to, toStep, from, fromStep, count);
    if (size == 4) return CopySized<4>(to, toStep, from, fromStep, count);
    if (size == 8) return CopySized<8>(to, toStep, from, fromStep, count);
    for (; count != 0; --count, to += toStep, from += fromStep) memmove(to, from, size);
}

uint32_t Active::Next(uint32_t lane, bool active) const {
    if (isFull) return active ? lane : Lanes();
    for (uint32_t bit = lane * stride; bit < kBytes; bit = (bit / 64 + 1) * 64) {
        const uint64_t word = mask_->bits[bit / 64];
        const uint64_t rest = ((active ? word : ~word) & FirstBits(stride)) >> bit % 64;
        if (rest != 0) return (bit + __builtin_ctzll(rest)) >> __builtin_ctz(stride);
    }
    return Lanes();
}

uint32_t Active::Count() const {
    uint32_t count = 0;
    ForEachRun(true, [&](uint32_t first, uint32_t end) { count += end - first; });
    return count;
}

uint32_t Active::End() const {
    uint32_t last = 0;
    ForEachRun(true, [&](uint32_t, uint32_t end) { last = end; });
    return last;
}

void Counted::Open(const Api& api, const Active* active) {
    instruction.emplace(api);
    instruction->repeats = 1;
    if (active == nullptr) return;
    instruction->lanes = active->Lanes();
    instruction->activeLanes = active->Count();
}

Source::Source(uint64_t value, Form form) : Bytes{joined_, nullptr, 0} {
    if (running.hasScalarLoads) loads = LoadsOfScalar(value, form.size);
    if (form.size < sizeof(value)) value &= (1ULL << 8 * form.size) - 1;
    for (uint32_t bits = 8 * form.size; bits < 64; bits *= 2) value |= value << bits;
    for (uint32_t word = 0; word < BytesOf(form) / sizeof(value); ++word) SetElement(joined_, word, value);
}

void Source::Join(const Api& api, In source, uint32_t half) {
    if (source[1].life != running.life) Revive(api, source[1]);
    bytes = joined_;
    marks = source[0].isMarked || source[1].isMarked ? joinedMarks_ : nullptr;
    loads |= source[1].loads;
    if (marks != nullptr) memset(joinedMarks_, 0, sizeof(joinedMarks_));
    for (uint32_t part = 0; part < 2; ++part) {
        CopyPieces(joined_ + part * half, 2 * half, source[part].bytes, half, half, kBytes / half);
        if (!source[part].isMarked) continue;
        CopyPieces(joinedMarks_ + part * half, 2 * half, source[part].marks, half, half, kBytes / half);
    }
}

void Result::AddMark(uint32_t offset, uint32_t size, Mark mark) {
    if (mark == 0) return;
    for (Mark* at = Marks() + offset; size != 0; --size, ++at) *at = Worse(*at, mark);
}

void Result::MarkLike(const Bytes& source, Form form) {
    loads |= source.loads;
    if (source.marks == nullptr) return;
    for (uint32_t at = 0; at < BytesOf(form); at += form.size) AddMark(at, form.size, source.MarkOf(at, form.size));
}

void Result::Zero(uint32_t offset, uint32_t size) {
    memset(bytes + offset, 0, size);
    if (isMarked_) memset(marks_ + offset, 0, size);
}

void Result::Take(uint32_t offset, size_t step, const Bytes& from, size_t fromStep, size_t size, size_t count) {
    static constexpr Mark kNone[kPairBytes] = {};
    CopyPieces(bytes + offset, step, from.bytes, fromStep, size, count);
    loads |= from.loads;
    if (from.marks == nullptr && !isMarked_) return;
    CopyPieces(Marks() + offset, step, from.marks != nullptr ? from.marks : kNone, fromStep, size, count);
}

void Result::TakeBits(const Active& active) {
    loads |= active.loads;
    for (uint32_t at = 0; at < active.Lanes() / 8; ++at) {
        Taint lanes[8];
        bytes[at] = 0;
        for (uint32_t bit = 0; bit < 8; ++bit) {
            bytes[at] |= active[8 * at + bit] << bit;
            lanes[bit] = TaintOf(active.MarkOf(8 * at + bit));
        }
        if (active.mark != 0) AddMark(at, 1, MarkOf(TaintOfBits(lanes)));
    }
}

void Result::ApplyMask(const Api& api, Form form, In dst, const Active& active) {
    const uint32_t size = form.size;
    active.Narrow(form.merges && dst->life == running.life ? loads & ~dst->loads : loads);
    loads |= active.loads;
    if (!active.isFull && form.merges) {
        const Source old(api, dst, form);
        active.ForEachRun(false, [&](uint32_t first, uint32_t end) {
            Take(first * size, old.From(first * size), (end - first) * size);
        });
    } else if (!active.isFull) {
        active.ForEachRun(false, [&](uint32_t first, uint32_t end) { Zero(first * size, (end - first) * size); });
    }
    for (uint32_t lane = 0; active.mark != 0 && lane < active.Lanes(); ++lane) {
        AddMark(lane * size, size, active.MarkOf(lane));
    }
}

void Result::Commit(Register* dst, Form form) const {
    const uint32_t parts = form.isPair ? 2 : 1, piece = form.isPair ? form.size / 2 : kBytes;
    for (uint32_t part = 0; part < parts; ++part) {
        Register& own = dst[part];
        CopyPieces(own.bytes, piece, bytes + part * piece, 2 * piece, piece, kBytes / piece);
        NoteWritten(own, loads);
        if (!isMarked_) continue;
        CopyPieces(own.marks, piece, marks_ + part * piece, 2 * piece, piece, kBytes / piece);
        Mark any = 0;
        for (const Mark mark : own.marks) any |= mark;
        own.isMarked = any != 0;
    }
}

}  // namespace opsbuild::emu::reg
