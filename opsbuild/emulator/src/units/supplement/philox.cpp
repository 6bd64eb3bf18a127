// Philox 4x32, from Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3" (2011).
#include <array>

#include "opsbuild_emu/supplement.h"
#include "units/advanced/call.h"

namespace opsbuild::emu::supplement {
namespace {

using Block = std::array<uint32_t, 4>;

Block Advanced(const uint32_t* counter, uint64_t steps) {
    Block sum;
    for (size_t word = 0; word < sum.size(); ++word, steps >>= 32) sum[word] = steps += counter[word];
    return sum;
}

Block Scrambled(Block words, uint32_t key0, uint32_t key1, uint32_t rounds) {
    for (; rounds != 0; --rounds, key0 += 0x9E3779B9, key1 += 0xBB67AE85) {
        const uint64_t low = uint64_t{0xD2511F53} * words[0], high = uint64_t{0xCD9E8D57} * words[2];
        words = {uint32_t(high >> 32) ^ words[1] ^ key0, uint32_t(high), uint32_t(low >> 32) ^ words[3] ^ key1,
                 uint32_t(low)};
    }
    return words;
}

}  // namespace

void Philox(const Array& dst, const uint32_t* key, const uint32_t* counter, uint32_t rounds, const Rows& rows) {
    if (!HasPipe(Pipe::kVector)) return;
    Call call(apis::kPhiloxRandom);
    call.RequireRoom(dst, uint64_t{rows.count} * rows.length);
    std::vector<uint32_t> numbers;
    for (uint64_t row = 0; row < rows.count && rows.length != 0; ++row) {
        for (uint64_t at = 0; at < rows.length; at += 4) {
            const Block block = Scrambled(Advanced(counter, (row * rows.stride + at) / 4), key[0], key[1], rounds);
            numbers.insert(numbers.end(), block.begin(), block.end());
        }
        numbers.resize((row + 1) * rows.length);
    }
    if (dst.type != DType::kFloat) return call.WriteBytes(dst, OneRow(numbers.size()), numbers.data());
    // A float has the low 23 bits as its fraction.
    Floats fractions(numbers.size());
    for (size_t at = 0; at < numbers.size(); ++at) fractions[at] = (numbers[at] & 0x7fffff) * 0x1p-23F;
    call.Write(dst, fractions);
}

}  // namespace opsbuild::emu::supplement
