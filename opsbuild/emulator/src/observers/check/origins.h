// Where unwritten data was first read, and which bits of a byte still depend on it.
#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "machine/findings.h"
#include "machine/sites.h"

namespace opsbuild::emu {

// An index into the origins, from 1.
using Mark = uint32_t;
constexpr uint8_t kWholeByte = 0xff;

struct Form {
    uint8_t bits = kWholeByte;  // Those of each marked byte that are unwritten.
    bool isMask = false;        // Each bit is a lane of its own, so its neighbours may be of use without it.
    bool isAdded = false;       // An atomic has added the bytes to other values.

    bool IsPartOfMask() const { return isMask && bits != kWholeByte; }
    // The last lanes of a row, which may only fill its last byte.
    bool MayPadMask() const { return IsPartOfMask() && (bits | (bits - 1)) == kWholeByte; }
};

// The first read of some unwritten bytes.
struct Origin {
    Culprit culprit;
    Site site;
    std::string text;
    const Rule* rule;
    const char* fix;
    Site other = 0;
    Form form{};
    Mark first = 0;  // The same read, in its first form.
};

// Where these functions take or give a mark of 0, the data is written.
class Origins {
public:
    const Origin& operator[](Mark mark) const { return all_[mark - 1]; }

    Mark Add(Origin origin) {
        origin.first = all_.size() + 1;
        all_.push_back(std::move(origin));
        return all_.size();
    }

    Mark Added(Mark mark) {
        const Form form = (*this)[mark].form;
        return InForm(mark, {form.bits, form.isMask, true});
    }

    Mark WithBits(Mark mark, uint8_t bits, bool isMask) {
        return mark == 0 || bits == 0 ? 0 : InForm(mark, {bits, isMask, (*this)[mark].form.isAdded});
    }
    Mark AsValue(Mark mark) { return WithBits(mark, kWholeByte, false); }

    uint8_t BitsOf(Mark mark) const { return mark == 0 ? 0 : (*this)[mark].form.bits; }
    bool IsMask(Mark mark) const { return mark != 0 && (*this)[mark].form.isMask; }
    bool IsMild(Mark mark) const { return mark == 0 || (*this)[mark].rule->weight == Weight::kBreach; }
    Mark Worse(Mark one, Mark other) const { return other != 0 && IsMild(one) ? other : one; }

    // A number made of a mask counts only if none of its bits is written.
    Mark OfValue(const Mark* bytes, size_t count) {
        bool whole = true;
        for (size_t at = 0; at < count; ++at) whole &= BitsOf(bytes[at]) == kWholeByte;
        Mark worst = 0;
        for (size_t at = 0; at < count; ++at) {
            if (whole || !IsMask(bytes[at])) worst = Worse(worst, bytes[at]);
        }
        return AsValue(worst);
    }

    Mark OfBit(Mark byte, uint32_t bit) { return (BitsOf(byte) >> bit & 1) != 0 ? AsValue(byte) : 0; }

    Mark OfBits(const Mark* lanes) {
        Mark worst = 0;
        uint8_t bits = 0;
        for (int bit = 0; bit < 8; ++bit) {
            worst = Worse(worst, lanes[bit]);
            bits |= (lanes[bit] != 0) << bit;
        }
        return WithBits(worst, bits, true);
    }

    // A byte of And. A written zero settles its bit, whatever the other source holds.
    Mark OfConjunction(Mark left, uint8_t leftValue, Mark right, uint8_t rightValue) {
        const uint8_t fromLeft = BitsOf(left) & (BitsOf(right) | rightValue);
        const uint8_t fromRight = BitsOf(right) & (BitsOf(left) | leftValue);
        return WithBits(Worse(fromLeft != 0 ? left : 0, fromRight != 0 ? right : 0), fromLeft | fromRight,
                        IsMask(left) || IsMask(right));
    }

private:
    static auto KeyOf(Mark first, Form form) { return std::tuple(first, form.bits, form.isMask, form.isAdded); }

    Mark InForm(Mark mark, Form form) {
        const Mark first = (*this)[mark].first;
        const auto key = KeyOf(first, form);
        if (key == KeyOf(first, (*this)[mark].form)) return mark;
        if (key == KeyOf(first, Form{})) return first;
        Mark& known = forms_[key];
        if (known != 0) return known;
        all_.push_back((*this)[first]);
        all_.back().form = form;
        return known = all_.size();
    }

    std::vector<Origin> all_;
    std::map<std::tuple<Mark, uint8_t, bool, bool>, Mark> forms_;
};

}  // namespace opsbuild::emu
