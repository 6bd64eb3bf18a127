// Random numbers from the Philox 4x32 generator.
#pragma once

#include "adv_api/array.h"
#include "adv_api/configs.h"
#include "opsbuild_emu/supplement.h"

namespace AscendC {

namespace detail {

template <uint16_t rounds, typename T>
void Philox(const LocalTensor<T>& dst, const PhiloxKey& key, const PhiloxCounter& counter, const advanced::Rows& rows) {
    OPSBUILD_REFUSE_TYPES(PhiloxRandom, PrimT<T>);
    static_assert(rounds == 7 || rounds == 10, "PhiloxRandom takes 7 or 10 rounds");
    supplement::Philox(ArrayOf(dst), key, counter, rounds, rows);
}

}  // namespace detail

template <uint16_t rounds = 7, typename T>
void PhiloxRandom(const LocalTensor<T>& dst, const PhiloxKey& key, const PhiloxCounter& counter, uint16_t count) {
    detail::Philox<rounds>(dst, key, counter, {1, count, count});
}

template <uint16_t rounds = 7, typename T>
void PhiloxRandom(const LocalTensor<T>& dst, const PhiloxKey& key, const PhiloxCounter& counter,
                  const PhiloxRandomParams& params) {
    using opsbuild::emu::Argument;
    Validate(detail::apis::kPhiloxRandom, Argument{"row * column", int64_t{params.row} * params.column},
             Argument{"column % 4", params.column % 4}, Argument{"stride % 4", params.stride % 4},
             Argument{"stride - column", int64_t{params.stride} - params.column});
    detail::Philox<rounds>(dst, key, counter, {params.row, params.column, params.stride});
}

}  // namespace AscendC
