// dav-3510's forms that take the scalar on either side, or as the first element of a tensor.
#pragma once

#include "opsbuild_emu/spec/archs.h"

#if OPSBUILD_ARCH_HAS_VECTOR_REGISTERS
#include "basic_api/kernel_operator_vec_cmpsel_intf.h"
#include "basic_api/kernel_operator_vec_extended_intf.h"

namespace AscendC {
namespace detail {

template <typename T>
inline constexpr bool kIsLocal = false;
template <typename T>
inline constexpr bool kIsLocal<LocalTensor<T>> = true;

// The defaults of the template arguments, which tell a call that names none from one for these forms.
struct Unnamed {};
inline constexpr BinaryConfig kUnnamedConfig{};
template <const BinaryConfig&>
struct ConfigTag {};

template <typename T, const BinaryConfig& config>
inline constexpr bool kNamesScalarForm =
    std::is_same_v<T, BinaryDefaultType> || !std::is_same_v<ConfigTag<config>, ConfigTag<kUnnamedConfig>>;

// The two sources, told apart.
template <const BinaryConfig& config, typename Left, typename Right>
struct Sides {
    static_assert(kIsLocal<Left> || kIsLocal<Right>, "one source must be a tensor");
    static_assert(config.scalarTensorIndex == 0 || config.scalarTensorIndex == 1, "scalarTensorIndex is 0 or 1");
    static constexpr bool kScalarFirst = !kIsLocal<Left> || (kIsLocal<Right> && config.scalarTensorIndex == 0);
    using Tensor = std::conditional_t<kScalarFirst, Right, Left>;
    using Element = typename Tensor::PrimType;

    template <typename Scalar>
    static vector::TensorOrScalar Source(const Scalar& value) {
        if constexpr (kIsLocal<Scalar>) {
            static_assert(std::is_same_v<typename Scalar::PrimType, Element>, "the sources differ in their types");
            return {Strided(value), true, 0, kScalarFirst};
        } else {
            return {{}, true, opsbuild::emu::ScalarBits(static_cast<Element>(value)), kScalarFirst};
        }
    }

    Sides(const Left& left, const Right& right) {
        if constexpr (kScalarFirst) {
            tensor = &right, scalar = Source(left);
        } else {
            tensor = &left, scalar = Source(right);
        }
    }

    const Tensor* tensor;
    vector::TensorOrScalar scalar;
};

template <typename T, typename Sides>
void ApplyScalar(const Api& api, Operation operation, const Extent& extent, const Operands& operands,
                 const Sides& sides) {
    static_assert(std::is_same_v<PrimT<T>, typename Sides::Element>, "the tensors differ in their types");
    extended::ApplyScalar(api, operation, kDType<PrimT<T>>, extent, operands.at, sides.scalar);
}

}  // namespace detail

// `alone` is true where no other form has the name.
#define OPSBUILD_FLEXIBLE(alone)                                                                                   \
    const BinaryConfig &config = detail::kUnnamedConfig, typename D, typename Left, typename Right,                \
                       std::enable_if_t < alone || detail::kIsLocal<Right> || detail::kNamesScalarForm<T, config>, \
                       int > = 0
#define OPSBUILD_SOURCES const Left &src0, const Right &src1

#define OPSBUILD_SCALAR_FORMS(Name, operation, alone)                                                              \
    template <typename T = detail::Unnamed, bool isSetMask = true, OPSBUILD_FLEXIBLE(alone)>                       \
    void Name(const LocalTensor<D>& dst, OPSBUILD_SOURCES, const int32_t& count) {                                 \
        OPSBUILD_REFUSE_TYPES(Name, PrimT<D>);                                                                     \
        const detail::Sides<config, Left, Right> sides(src0, src1);                                                \
        detail::ApplyScalar<D>(detail::apis::k##Name, detail::Operation::operation, count,                         \
                               detail::Dense(dst, *sides.tensor), sides);                                          \
    }                                                                                                              \
    template <typename T = detail::Unnamed, bool isSetMask = true, OPSBUILD_FLEXIBLE(alone), typename Mask>        \
    void Name(const LocalTensor<D>& dst, OPSBUILD_SOURCES, Mask mask, uint8_t repeatTime,                          \
              const UnaryRepeatParams& params) {                                                                   \
        OPSBUILD_REFUSE_BY_MASK(Name, PrimT<D>);                                                                   \
        const detail::Sides<config, Left, Right> sides(src0, src1);                                                \
        detail::ApplyScalar<D>(detail::apis::k##Name, detail::Operation::operation, {mask, repeatTime, isSetMask}, \
                               detail::Repeated(dst, *sides.tensor, params), sides);                               \
    }
OPSBUILD_SCALAR_FORMS(Adds, kAdd, false)
OPSBUILD_SCALAR_FORMS(Muls, kMul, false)
OPSBUILD_SCALAR_FORMS(Maxs, kMax, false)
OPSBUILD_SCALAR_FORMS(Mins, kMin, false)
OPSBUILD_SCALAR_FORMS(Subs, kSub, true)
OPSBUILD_SCALAR_FORMS(Divs, kDiv, true)
OPSBUILD_SCALAR_FORMS(Ands, kAnd, true)
OPSBUILD_SCALAR_FORMS(Ors, kOr, true)
#undef OPSBUILD_SCALAR_FORMS

#define OPSBUILD_PRODUCT_CAST(Name)                                                                    \
    template <typename T = detail::Unnamed, typename = detail::Unnamed, OPSBUILD_FLEXIBLE(true)>       \
    void Name(const LocalTensor<D>& dst, OPSBUILD_SOURCES, uint32_t count) {                           \
        using Sides = detail::Sides<config, Left, Right>;                                              \
        OPSBUILD_REFUSE_PAIR(MulsCast, typename Sides::Element, PrimT<D>);                             \
        const Sides sides(src0, src1);                                                                 \
        detail::extended::MultiplyToHalves(detail::Dense(dst, *sides.tensor).at, sides.scalar, count); \
    }
OPSBUILD_PRODUCT_CAST(MulsCast)
OPSBUILD_PRODUCT_CAST(FusedMulsCast)
#undef OPSBUILD_PRODUCT_CAST

#define OPSBUILD_COMPARE_FORMS(Name)                                                                                   \
    template <typename T = detail::Unnamed, typename = detail::Unnamed, bool isSetMask = true,                         \
              OPSBUILD_FLEXIBLE(false)>                                                                                \
    void Name(const LocalTensor<D>& dst, OPSBUILD_SOURCES, CMPMODE mode, uint32_t count) {                             \
        using Sides = detail::Sides<config, Left, Right>;                                                              \
        OPSBUILD_REFUSE_TYPES(Name, typename Sides::Element);                                                          \
        detail::ValidateBits<detail::apis::kComparesBits, PrimT<D>>();                                                 \
        const Sides sides(src0, src1);                                                                                 \
        detail::vector::CompareCounted(detail::apis::k##Name, dst.AsOperand(), detail::Strided(*sides.tensor),         \
                                       sides.scalar, detail::kDType<typename Sides::Element>,                          \
                                       detail::vector::Relation(mode), count);                                         \
    }                                                                                                                  \
    template <typename T = detail::Unnamed, typename = detail::Unnamed, bool isSetMask = true,                         \
              OPSBUILD_FLEXIBLE(false), typename Mask>                                                                 \
    void Name(const LocalTensor<D>& dst, OPSBUILD_SOURCES, CMPMODE mode, Mask mask, uint8_t repeatTime,                \
              const UnaryRepeatParams& params) {                                                                       \
        using Sides = detail::Sides<config, Left, Right>;                                                              \
        OPSBUILD_REFUSE_BY_MASK(Name, typename Sides::Element);                                                        \
        detail::ValidateBits<detail::apis::kComparesBits, PrimT<D>>();                                                 \
        const Sides sides(src0, src1);                                                                                 \
        detail::vector::Compare(detail::apis::k##Name, dst.AsOperand(),                                                \
                                detail::Strided(*sides.tensor, params.srcBlkStride, params.srcRepStride),              \
                                sides.scalar, detail::kDType<typename Sides::Element>, detail::vector::Relation(mode), \
                                {mask, repeatTime, isSetMask});                                                        \
    }
OPSBUILD_COMPARE_FORMS(Compares)
OPSBUILD_COMPARE_FORMS(CompareScalar)
#undef OPSBUILD_COMPARE_FORMS
#undef OPSBUILD_FLEXIBLE

// With two tensors, only a call that names the config takes one of them as a scalar.
#define OPSBUILD_FLEXIBLE                                                                                          \
    const BinaryConfig &config = detail::kUnnamedConfig, typename D, typename Bits, typename Left, typename Right, \
                       std::enable_if_t < !detail::kIsLocal<Left> || detail::kNamesScalarForm<T, config>, int > = 0

template <typename T = detail::Unnamed, typename = detail::Unnamed, OPSBUILD_FLEXIBLE>
void Select(const LocalTensor<D>& dst, const LocalTensor<Bits>& selMask, OPSBUILD_SOURCES, SELMODE mode,
            uint32_t count) {
    const detail::Sides<config, Left, Right> sides(src0, src1);
    detail::SelectLanes<D>(detail::Dense<D, D>(dst, *sides.tensor), selMask, sides.scalar, mode, count);
}

template <typename T = detail::Unnamed, typename = detail::Unnamed, bool isSetMask = true, OPSBUILD_FLEXIBLE,
          typename Mask>
void Select(const LocalTensor<D>& dst, const LocalTensor<Bits>& selMask, OPSBUILD_SOURCES, SELMODE mode, Mask mask,
            uint8_t repeatTime, const BinaryRepeatParams& params) {
    OPSBUILD_REFUSE_BY_MASK(Select, PrimT<D>);
    const detail::Sides<config, Left, Right> sides(src0, src1);
    detail::Operands operands = detail::Repeated<D, D, D>(dst, *sides.tensor, *sides.tensor, params);
    if (sides.kScalarFirst) operands.at[1] = operands.at[2];
    detail::SelectLanes<D>(operands, selMask, sides.scalar, mode, {mask, repeatTime, isSetMask});
}
#undef OPSBUILD_FLEXIBLE
#undef OPSBUILD_SOURCES

template <typename T>
void Duplicate(const LocalTensor<T>& dst, const LocalTensor<T>& src, const int32_t& count) {
    OPSBUILD_REFUSE_TYPES(Duplicate, PrimT<T>);
    detail::Operands operands = detail::Dense(dst, src);
    operands.at[0].bits = operands.at[1].bits = 8 * sizeof(PrimT<T>);
    detail::extended::ApplyScalar(detail::apis::kDuplicate, detail::Operation::kCopy, detail::kDType<PrimT<T>>, count,
                                  operands.at, {operands.at[1], true, 0});
}

}  // namespace AscendC
#endif
