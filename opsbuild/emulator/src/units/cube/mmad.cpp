// Mmad, on the layouts of L0A, L0B and L0C.
#include <algorithm>
#include <vector>

#include "machine/core.h"
#include "opsbuild_emu/control.h"
#include "opsbuild_emu/spec/archs.h"
#include "units/cube/flaws.h"
#include "units/cube/instructions.h"
#include "units/cube/unit_flags.h"

namespace opsbuild::emu::cube {
namespace {

enum class Product { kPlain, kSparse, kScaled };

// A is then one row, and no fractals.
bool IsGemv(const AscendC::MmadParams& params) {
    return params.m == 1 && (CurrentArch().leftFractalsByRows || !params.disableGemv);
}

// As rows.
Factor ReadLeft(Instruction& instruction, const Typed& a, const AscendC::MmadParams& params) {
    const int64_t m = params.m, k = params.k, width = RowElements(a.type);
    const bool byRows = CurrentArch().leftFractalsByRows;
    Factor left{std::vector<float>(m * k), {}};
    std::vector<float>& rows = left.values;
    const int64_t bits = BitsOf(a.type);
    if (IsGemv(params)) {
        const Span span = instruction.Read(a.at, 0, Parts(k * bits, 8));
        Widen(rows.data(), span.start, a.type, k);
        AddFlaws(left.flaws, FindTainted(instruction, span), {0, 0, k, bits});
        return left;
    }
    const int64_t across = Parts(params.kDirectionAlign ? RoundUp(k, kFractalRows) : k, width);
    std::vector<float> fractal(kFractalRows * width);
    for (int64_t band = 0; band < Parts(m, kFractalRows); ++band) {
        for (int64_t strip = 0; strip < Parts(k, width); ++strip) {
            const int64_t index = byRows ? band * across + strip : strip * Parts(m, kFractalRows) + band;
            const Span span = instruction.Read(a.at, index * kFractalBytes, kFractalBytes);
            Widen(fractal.data(), span.start, a.type, fractal.size());
            AddFlaws(left.flaws, FindTainted(instruction, span), {band * kFractalRows, strip * width, width, bits});
            for (int64_t row = 0; row < std::min(kFractalRows, m - band * kFractalRows); ++row) {
                std::copy_n(&fractal[row * width], std::min(width, k - strip * width),
                            &rows[(band * kFractalRows + row) * k + strip * width]);
            }
        }
    }
    return left;
}

// As strips. A fractal of L0B holds 16 columns, one after another.
Factor ReadRight(Instruction& instruction, const Typed& b, const AscendC::MmadParams& params, bool sparse) {
    const int64_t k = params.k, strips = Parts(params.n, kStrip), stored = RowElements(b.type);
    const int64_t depth = sparse ? 2 * stored : stored;
    Factor right{std::vector<float>(strips * k * kStrip), {}};
    std::vector<float> fractal(kStrip * stored), spread(kStrip * depth);
    for (int64_t band = 0; band < Parts(k, depth); ++band) {
        for (int64_t strip = 0; strip < strips; ++strip) {
            const Span span = instruction.Read(b.at, (band * strips + strip) * kFractalBytes, kFractalBytes);
            AddFlaws(right.flaws, FindTainted(instruction, span),
                     {strip * kStrip, band * depth, depth, kBlockBytes * 8 / depth});
            Widen(fractal.data(), span.start, b.type, fractal.size());
            if (sparse) Unsparsify(spread.data(), fractal.data(), SparseIndices(span.start), fractal.size());
            const float* columns = sparse ? spread.data() : fractal.data();
            float* to = &right.values[(strip * k + band * depth) * kStrip];
            for (int64_t row = 0; row < std::min(depth, k - band * depth); ++row) {
                for (int64_t column = 0; column < kStrip; ++column)
                    to[row * kStrip + column] = columns[column * depth + row];
            }
        }
    }
    return right;
}

// A row of them for each of `lines` rows of A or columns of B. Their flaws join those of the factor.
std::vector<float> ReadScales(Instruction& instruction, const Operand& factor, int64_t lines, int64_t k, bool isRow,
                              Flaws& flaws) {
    const int64_t height = isRow ? 1 : kFractalRows, across = Parts(k, kScalesInRow * kScaledDepth);
    const int64_t count = Parts(lines, height) * across * height * kScalesInRow;
    const Span span = instruction.Read(ScalesOf(factor), 0, count);
    const auto lineOf = [&](int64_t at) {
        return at / kScalesInRow / height / across * height + at / kScalesInRow % height;
    };
    const auto groupOf = [&](int64_t at) {
        return at / kScalesInRow / height % across * kScalesInRow + at % kScalesInRow;
    };
    std::vector<float> stored(count), scales(count);
    Widen(stored.data(), span.start, DType::kFp8E8m0, count);
    for (int64_t at = 0; at < count; ++at) scales[lineOf(at) * across * kScalesInRow + groupOf(at)] = stored[at];
    for (const Tainted& part : FindTainted(instruction, span)) {
        for (int64_t at = part.offset; at < part.offset + part.bytes; ++at) {
            flaws.push_back({{lineOf(at), 1}, {groupOf(at) * kScaledDepth, kScaledDepth}, part.taint});
        }
    }
    return scales;
}

void ApplyScales(Instruction& instruction, const Typed& a, const Typed& b, const AscendC::MmadParams& params,
                 Factor& left, Factor& right) {
    for (const Typed& factor : {a, b}) {
        const int64_t address = BitsOf(factor.type) == 8 ? reinterpret_cast<uintptr_t>(factor.at.data) % 1024 : 0;
        Validate(instruction.row, Argument{"address of an 8-bit factor, modulo 1024", address});
    }
    const int64_t pitch = Parts(params.k, kScalesInRow * kScaledDepth) * kScalesInRow;
    ScaleRows(left.values.data(), params.m, params.k,
              ReadScales(instruction, a.at, params.m, params.k, IsGemv(params), left.flaws).data(), pitch);
    ScaleStrips(right.values.data(), params.n, params.k,
                ReadScales(instruction, b.at, params.n, params.k, false, right.flaws).data(), pitch);
}

void CheckBias(const Api& api, const Typed& c, const Typed& a, const Typed& bias) {
    Validate(api, Extra(bias.at));
    if (bias.at.memory == Memory::kL0c && bias.at.data != c.at.data) {
        Unsupported(api.name, "with a bias in L0C that is not the result itself");
    }
    if (bias.type != c.type) {
        Report(rules::kDtypeUndocumented, "Give the bias the type of the sums.", "%s reads its bias of %s as %s",
               api.name, NameOf(bias.type), NameOf(c.type));
    }
    if (a.type == DType::kInt4 && bias.at.memory == Memory::kBias) {
        const bool atStart = bias.at.data == ThisCore().base[static_cast<int>(Memory::kBias)];
        Report(atStart ? rules::kArgumentUndocumented : rules::kArgumentMisread,
               "Use cmatrixSource in place of the bias.",
               "%s of int4b_t takes no bias tensor, and reads the start of the bias buffer", api.name);
    }
}

void Multiply(const Typed& c, Typed a, Typed b, const Typed* bias, const AscendC::MmadParams& params, Product kind) {
    const bool sparse = kind == Product::kSparse, scaled = kind == Product::kScaled;
    if (!HasPipe(Pipe::kCube) || params.m == 0 || params.n == 0 || params.k == 0) return;
    // With unit flags, Mmad and Fixpipe wait for each other fractal by fractal.
    if (params.unitFlag != 0) Order(Pipe::kFixpipe, Pipe::kCube);
    Instruction instruction(sparse ? apis::kMmadWithSparse : scaled ? apis::kMmadMx : apis::kMmad);
    Validate(instruction.row, Src(a.at), Src1(b.at), Dst(c.at), Converts{a.type, c.type}, Argument{"m", params.m},
             Argument{"n", params.n}, Argument{"k", params.k}, Argument{"k modulo 64", params.k % 64},
             Argument{"kDirectionAlign", params.kDirectionAlign});
    RequireFactors(instruction.row, a.type, b.type);
    if (bias != nullptr) CheckBias(instruction.row, c, a, *bias);
    if (a.type == DType::kInt4 && params.k % 2 != 0) {
        Report(rules::kArgumentMisread, "Pad K with zeros.", "%s of int4b_t has an odd k, %u", instruction.api,
               params.k);
    }
    if (!scaled && a.type == DType::kFp8E4m3 && b.type == a.type && IsSet(ControlBit::kFp8AsHif8))
        a.type = b.type = DType::kHif8;
    instruction.multiplyAdds = uint64_t{params.m} * params.n * params.k;
    Factor left = ReadLeft(instruction, a, params), right = ReadRight(instruction, b, params, sparse);
    if (scaled) ApplyScales(instruction, a, b, params, left, right);
    if (Settings().hf32 && a.type == DType::kFloat) {
        RoundToHf32(left.values.data(), left.values.size(), Settings().hf32TiesAway);
        RoundToHf32(right.values.data(), right.values.size(), Settings().hf32TiesAway);
    }

    const Operand table{ThisCore().base[static_cast<int>(Memory::kBias)], Memory::kBias};
    const bool fromZero =
        params.cmatrixInitVal && !(params.isBias && (bias == nullptr || CurrentArch().isBiasCountsWithBias));
    const bool fromTable = !fromZero && (bias != nullptr ? bias->at.memory == Memory::kBias : params.cmatrixSource);
    const int64_t rows = RoundUp(params.m, kFractalRows), rowBytes = Parts(params.n, kStrip) * kStripRowBytes;
    const size_t bytes = rows * rowBytes;
    const Span first = fromTable ? instruction.Read(bias != nullptr ? bias->at : table, 0, rowBytes) : Span{};
    const Span old = fromZero || fromTable ? Span{} : instruction.Read(c.at, 0, bytes);
    const Sums sums{instruction.Write(c.at, 0, bytes, {&old, old.bytes != 0, bytes}), rows, c.type == DType::kInt32};
    WriteWithUnitFlags(instruction.api, {sums.data, bytes, Memory::kL0c}, params.unitFlag);
    if (fromZero || fromTable) StartSums(sums, rows, params.n, first.start);
    MultiplyAdd(sums, left.values.data(), right.values.data(), params.m, params.n, params.k);
    if (ThisCore().registers.saturates && !sums.integers) SaturateFloats(sums.data, bytes / sizeof(float), c.type);

    Flaws flaws;
    if (fromTable) AddFlawsOfColumns(flaws, FindTainted(instruction, first), 32, params.m);
    AddFlawsOfProduct(flaws, left, right, params.m, params.n, params.k, sums.integers);
    PassOnFlaws(flaws, sums, params.n);
}

}  // namespace

void MultiplyFractals(const Typed& c, const Typed& a, const Typed& b, const Typed* bias,
                      const AscendC::MmadParams& params, bool sparse) {
    Multiply(c, a, b, bias, params, sparse ? Product::kSparse : Product::kPlain);
}

void MultiplyScaled(const Typed& c, const Typed& a, const Typed& b, const Typed* bias,
                    const AscendC::MmadParams& params) {
    Multiply(c, a, b, bias, params, Product::kScaled);
}

}  // namespace opsbuild::emu::cube
