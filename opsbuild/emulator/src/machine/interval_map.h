// Values over ranges of addresses. Its cost follows the number of ranges and not their size.
#pragma once

#include <stdint.h>

#include <map>

namespace opsbuild::emu {

template <typename Value>
class IntervalMap {
public:
    using Address = const uint8_t*;

    // Calls visit(from, to, value) for each stored piece of the range.
    template <typename Visit>
    void ForEach(Address start, Address end, Visit visit) const {
        for (auto piece = pieces_.upper_bound(start); piece != pieces_.end() && piece->second.start < end; ++piece) {
            visit(piece->second.start < start ? start : piece->second.start, piece->first < end ? piece->first : end,
                  piece->second.value);
        }
    }

    // The first address of the range that has a value, or else its end.
    Address FirstStored(Address start, Address end) const {
        const auto piece = pieces_.upper_bound(start);
        if (piece == pieces_.end() || piece->second.start >= end) return end;
        return piece->second.start < start ? start : piece->second.start;
    }

    // Calls change(from, to, value) for every part of the range. Parts that were empty start from Value{}.
    template <typename Change>
    void Update(Address start, Address end, Change change) {
        if (start >= end) return;
        auto piece = pieces_.upper_bound(start);
        if (piece != pieces_.end() && piece->second.start < start) Split(piece, start);
        while (start < end) {
            if (piece == pieces_.end() || piece->second.start > start) {
                const Address gapEnd = piece == pieces_.end() || piece->second.start > end ? end : piece->second.start;
                piece = pieces_.emplace_hint(piece, gapEnd, Piece{start, Value{}});
            } else if (piece->first > end) {
                piece = Split(piece, end);
            }
            change(start, piece->first, piece->second.value);
            start = piece->first;
            JoinPrevious(piece++);
        }
    }

    void Assign(Address start, Address end, const Value& value) {
        Update(start, end, [&](Address, Address, Value& stored) { stored = value; });
    }

    void Erase(Address start, Address end) {
        auto piece = pieces_.upper_bound(start);
        if (start >= end || piece == pieces_.end() || piece->second.start >= end) return;
        if (piece->second.start < start) Split(piece, start);
        while (piece != pieces_.end() && piece->first <= end) piece = pieces_.erase(piece);
        if (piece != pieces_.end() && piece->second.start < end) piece->second.start = end;
    }

    void Clear() { pieces_.clear(); }

private:
    struct Piece {
        Address start;
        Value value;
    };
    using Iterator = typename std::map<Address, Piece>::iterator;

    // Returns the lower part.
    Iterator Split(Iterator piece, Address at) {
        const Iterator lower = pieces_.emplace_hint(piece, at, piece->second);
        piece->second.start = at;
        return lower;
    }

    void JoinPrevious(Iterator piece) {
        if (piece == pieces_.begin()) return;
        const Iterator previous = std::prev(piece);
        if (previous->first != piece->second.start || !(previous->second.value == piece->second.value)) return;
        piece->second.start = previous->second.start;
        pieces_.erase(previous);
    }

    std::map<Address, Piece> pieces_;  // By their ends.
};

}  // namespace opsbuild::emu
