// LoadData: fractals from L1 into L0A and L0B.
#include <string.h>

#include <algorithm>
#include <vector>

#include "machine/core.h"
#include "opsbuild_emu/spec/rules/arguments.h"
#include "units/cube/flaws.h"
#include "units/cube/instructions.h"

namespace opsbuild::emu::cube {
namespace {

// Narrow types stack their fractals to make a square; 32-bit types put two side by side.
void TransposeSquare(uint8_t* to, const uint8_t* from, DType type) {
    const int64_t width = RowElements(type);
    if (width >= kFractalRows) return Transpose(to, kBlockBytes, from, kBlockBytes, width, width, BitsOf(type));
    for (int64_t down = 0; down < 2; ++down) {
        for (int64_t across = 0; across < 2; ++across) {
            Transpose(to + down * kFractalBytes + across * width * kBlockBytes, kBlockBytes,
                      from + across * kFractalBytes + down * width * kBlockBytes, kBlockBytes, width, width,
                      BitsOf(type));
        }
    }
}

int64_t FractalsInSquare(DType type) { return BitsOf(type) == 32 ? 2 : RowElements(type) / kFractalRows; }

// Up to four fractals, on their way through a transposition.
class Square {
public:
    explicit Square(Instruction& instruction) : instruction_(instruction) {}

    void Read(int64_t part, const Operand& from, int64_t fractal) {
        const Span span = instruction_.Read(from, fractal * kFractalBytes, kFractalBytes);
        memcpy(bytes_ + part * kFractalBytes, span.start, kFractalBytes);
        for (const Tainted& tainted : FindTainted(instruction_, span)) {
            shadow_.Add(part * kFractalBytes + tainted.offset, tainted.bytes, tainted.taint);
        }
    }
    void Turn(DType type) {
        TransposeSquare(turned_, bytes_, type);
        if (shadow_.Bytes() != nullptr) TransposeSquare(turnedShadow_, shadow_.Bytes(), type);
    }
    void Store(int64_t part, const Operand& to, int64_t fractal) const {
        instruction_.Store(to, fractal * kFractalBytes, turned_ + part * kFractalBytes, kFractalBytes);
        if (shadow_.Bytes() == nullptr) return;
        shadow_.PassOn(turnedShadow_ + part * kFractalBytes,
                       {to.data + fractal * kFractalBytes, kFractalBytes, to.memory});
    }

private:
    static constexpr size_t kBytes = 4 * kFractalBytes;

    Instruction& instruction_;
    uint8_t bytes_[kBytes], turned_[kBytes], turnedShadow_[kBytes];
    Shadow shadow_{kBytes};
};

// 1 or -1. Only the way from GM to L1 can descend.
template <typename Params>
int64_t Direction(const Api& api, const Params& params, bool descends) {
    if (params.addrMode == 0) return 1;
    if (!descends && params.repeatTimes > 1 && params.srcStride != 0) {
        Report(rules::kArgumentUnlikePage, "Leave addrMode 0, and load one fractal at a time to go downwards.",
               "%s takes no notice of addrMode on this path, and goes upwards", api.name);
    }
    return descends ? -1 : 1;
}

void IgnoreTransposing(bool asked) {
    if (!asked) return;
    Report(rules::kArgumentUndocumented, "Transpose on the way from L1 to L0.", "LoadData from GM does not transpose");
}

void MoveRectangle(Instruction& instruction, const Operand& to, const Typed& from,
                   const AscendC::LoadData2DParamsV2& params) {
    const bool transposes = params.ifTranspose && from.at.memory != Memory::kGlobal;
    const int64_t fractals = transposes ? FractalsInSquare(from.type) : 1;
    const int64_t across = BitsOf(from.type) == 32 ? fractals : 1, down = fractals / across;
    if (params.mStep % down != 0 || params.kStep % across != 0) {
        Report(rules::kArgumentMisread,
               "Make mStep a multiple of 4 for 4-bit types and even for 8-bit ones, and kStep even for 32-bit ones.",
               "LoadData transposes %u by %u fractals of %s, which are not whole squares", params.mStep, params.kStep,
               NameOf(from.type));
    }
    const auto source = [&](int64_t k, int64_t m) {
        return params.kStartPosition * std::abs(int64_t{params.srcStride}) + k * params.srcStride +
               params.mStartPosition + m;
    };
    const int64_t strips = transposes ? params.mStep / down * across : params.kStep;
    const int64_t bands = transposes ? params.kStep / across * down : params.mStep;
    if (bands != 0) RequireApart(instruction.api, bands, {{strips, params.dstStride}});
    for (int64_t k = 0; k < params.kStep; k += across) {
        if (!transposes) {
            instruction.Move(to, k * params.dstStride * kFractalBytes, from.at, source(k, 0) * kFractalBytes,
                             bands * kFractalBytes);
            continue;
        }
        for (int64_t m = 0; m < params.mStep; m += down) {
            Square square(instruction);
            for (int64_t part = 0; part < fractals; ++part) {
                square.Read(part, from.at, source(k + part % across, m + part % down));
            }
            square.Turn(from.type);
            for (int64_t part = 0; part < fractals; ++part) {
                const int64_t strip = m / down * across + part % across, band = k / across * down + part % down;
                square.Store(part, to, strip * params.dstStride + band);
            }
        }
    }
}

void MoveRepeats(Instruction& instruction, const Operand& to, const Typed& from,
                 const AscendC::LoadData2DParams& params, int64_t start, int64_t stride) {
    for (int64_t repeat = 0; repeat < params.repeatTimes; ++repeat) {
        const int64_t source = start + repeat * stride, target = repeat * (1 + params.dstGap);
        if (!params.ifTranspose || from.at.memory == Memory::kGlobal) {
            instruction.Move(to, target * kFractalBytes, from.at, source * kFractalBytes, kFractalBytes);
            continue;
        }
        Square square(instruction);
        square.Read(0, from.at, source);
        square.Turn(from.type);
        square.Store(0, to, target);
    }
}

// On dav-3510, CANN makes the older form a rectangle with a strip for each repeat. That agrees with the page only from
// the first fractal, or with a stride of 1.
void LoadAsRectangle(Instruction& instruction, const Operand& to, const Typed& from,
                     const AscendC::LoadData2DParams& params) {
    const bool fromGm = from.at.memory == Memory::kGlobal;
    const bool dropsStart = params.ifTranspose && to.memory == Memory::kL0b;
    Direction(instruction.row, params, false);
    if (params.startIndex != 0 && (dropsStart || params.srcStride != 1)) {
        Report(rules::kArgumentUnlikePage, "Leave startIndex 0 and offset the tensor, or use LoadData2DParamsV2.",
               "LoadData %s on this chip",
               dropsStart ? "takes no notice of startIndex as it transposes into L0B"
                          : "multiplies startIndex by srcStride");
    }
    if (fromGm && params.srcStride != 1) {
        Report(rules::kArgumentUnlikePage, "Use LoadData2DParamsV2.",
               "LoadData from GM moves srcStride fractals in each repeat on this chip");
    }
    const int64_t start = dropsStart ? 0 : int64_t{params.startIndex} * params.srcStride;
    if (!fromGm) return MoveRepeats(instruction, to, from, params, start, params.srcStride);
    MoveRectangle(instruction, to, from,
                  {0, params.startIndex, static_cast<uint8_t>(params.srcStride), params.repeatTimes, params.srcStride,
                   static_cast<uint16_t>(params.dstGap + 1), false, 0});
}

// The source's start and strides count fractals.
template <typename Params>
void MoveSquares(const Operand& to, const Typed& from, const Params& params, int64_t start, int64_t stride,
                 int64_t partStride) {
    if (!ThisCore().cube) return;
    Instruction instruction(to.memory == Memory::kL0a ? apis::kTransposeIntoL0a : apis::kLoadDataWithTranspose);
    Validate(instruction.row, Src(from.at), Dst(to), from.type);
    const int64_t fractals = FractalsInSquare(from.type);
    Direction(instruction.row, params, false);
    RequireApart(instruction.api, 1, {{params.repeatTimes, 1 + params.dstGap}, {fractals, 1 + params.dstFracGap}});
    for (int64_t repeat = 0; repeat < params.repeatTimes; ++repeat) {
        Square square(instruction);
        for (int64_t part = 0; part < fractals; ++part) {
            square.Read(part, from.at, start + repeat * stride + part * partStride);
        }
        square.Turn(from.type);
        for (int64_t part = 0; part < fractals; ++part) {
            square.Store(part, to, repeat * (1 + params.dstGap) + part * (1 + params.dstFracGap));
        }
    }
}

// A matrix of whole fractals, stored row by row.
struct Plain {
    Plain(int64_t height, int64_t strips, int64_t unit = kFractalRows)
        : height(height), rows(RoundUp(height, unit)), pitch(strips * kBlockBytes), bytes(rows * pitch) {}

    // On dav-2201, L0A takes the fractals row by row and L0B strip by strip. On dav-3510 both take strips, as far apart
    // as a register says. The rows that pad the last fractals keep what they had. `twin` is null, or the shadow in this
    // matrix's layout.
    void Store(Instruction& instruction, const Operand& to, int64_t strips, const Shadow& shadow,
               const uint8_t* twin) const {
        const int64_t down = Parts(height, kFractalRows);
        const bool isDense = CurrentArch().leftFractalsByRows, byRows = isDense && to.memory == Memory::kL0a;
        const int64_t stripStride = isDense ? down : Settings().windowStripStride;
        RequireApart(instruction.api, down, {{strips, stripStride}});
        for (int64_t strip = 0; strip < strips; ++strip) {
            instruction.Write(to, strip * stripStride * kFractalBytes, down * kFractalBytes);
        }
        for (int64_t row = 0; row < height; ++row) {
            for (int64_t strip = 0; strip < strips; ++strip) {
                const int64_t band = row / kFractalRows, source = row * pitch + strip * kBlockBytes;
                const int64_t fractal = byRows ? band * strips + strip : strip * stripStride + band;
                uint8_t* place = to.data + fractal * kFractalBytes + row % kFractalRows * kBlockBytes;
                memcpy(place, &bytes[source], kBlockBytes);
                if (twin != nullptr) shadow.PassOn(twin + source, {place, kBlockBytes, to.memory});
            }
        }
    }

    int64_t height, rows, pitch;
    std::vector<uint8_t> bytes;
};

// A feature map in NC1HWC0, seen as a matrix with a row for each window and 32 bytes for each C1 and place in it.
class Windows {
public:
    Windows(const Operand& at, DType type, const AscendC::detail::ImageToColumns& params)
        : at_(at),
          params_(params),
          map_(Settings().maps[params.fMatrixCtrl]),
          boundary_(Settings().boundary),
          filterWidth_(params.filterW + 256 * params.filterSizeW),
          filterHeight_(params.filterH + 256 * params.filterSizeH),
          strips_(params.channelSize / RowElements(type) * filterWidth_ * filterHeight_),
          across_(
              Count(map_.width + map_.pads[0] + map_.pads[1], filterWidth_, params.dilationFilterW, params.strideW)),
          down_(
              Count(map_.height + map_.pads[2] + map_.pads[3], filterHeight_, params.dilationFilterH, params.strideH)) {
        const uint32_t bits = BitsOf(type);
        const uint64_t value = bits == 4 ? (Settings().padValue & 15) * 17 : Settings().padValue;
        for (size_t byte = 0; byte < kBlockBytes; ++byte) padding_[byte] = value >> (byte % Parts(bits, 8) * 8);
    }

    bool Empty() const { return map_.height == 0 || map_.width == 0 || strips_ == 0; }

    int64_t Rows() const { return across_ * down_; }
    int64_t Strips() const { return strips_; }

    // Copies `count` rows of one strip to `start` of `to`. What lies outside the matrix is left as it is.
    void Read(Instruction& instruction, int64_t strip, int64_t firstRow, int64_t count, Plain& to, int64_t start,
              Shadow& shadow) const {
        if (strip >= strips_) return;
        const int64_t plane = strip / (filterWidth_ * filterHeight_);
        const int64_t dx = strip % filterWidth_ * params_.dilationFilterW - map_.pads[0];
        const int64_t dy = strip / filterWidth_ % filterHeight_ * params_.dilationFilterH - map_.pads[2];
        const int64_t end = std::min(firstRow + count, across_ * down_);
        for (int64_t row = firstRow; row < end;) {
            const int64_t x = row % across_ * params_.strideW + dx;
            const int64_t y = row / across_ * params_.strideH + dy;
            const bool inside = x >= 0 && x < map_.width && y >= 0 && y < map_.height;
            const bool runs = inside && params_.strideW == 1 && boundary_ == 0;
            const int64_t length = runs ? std::min({end - row, across_ - row % across_, map_.width - x}) : 1;
            const int64_t offset = Wrapped(((plane * map_.height + y) * map_.width + x) * kBlockBytes);
            const Span span =
                inside ? instruction.Read(at_, offset, length * kBlockBytes) : Span{padding_, 0, at_.memory};
            const std::vector<Tainted> tainted = FindTainted(instruction, span);
            for (int64_t index = 0; index < length; ++index, ++row) {
                const int64_t place = start + (row - firstRow) * to.pitch;
                memcpy(&to.bytes[place], span.start + index * kBlockBytes, kBlockBytes);
                for (const Tainted& part : Overlapping(tainted, index * kBlockBytes, kBlockBytes)) {
                    shadow.Add(place + part.offset, part.bytes, part.taint);
                }
            }
        }
    }

private:
    static int64_t Count(int64_t size, int64_t filter, int64_t dilation, int64_t stride) {
        const int64_t spare = size - (filter - 1) * dilation - 1;
        return spare < 0 ? 0 : spare / std::max<int64_t>(stride, 1) + 1;
    }

    int64_t Wrapped(int64_t offset) const {
        const int64_t start = at_.data - ThisCore().base[static_cast<int>(Memory::kL1)];
        return boundary_ == 0 ? offset : (start + offset) % boundary_ - start;
    }

    const Operand& at_;
    const AscendC::detail::ImageToColumns& params_;
    const FeatureMap map_;
    const int64_t boundary_, filterWidth_, filterHeight_, strips_, across_, down_;
    uint8_t padding_[kBlockBytes];
};

void CheckChannels(DType type, int64_t channels) {
    const int64_t rest = channels % RowElements(type), least = type == DType::kInt4 ? 8 : 4;
    if (rest == 0 || (rest >= least && (rest & (rest - 1)) == 0)) return;
    Report(rules::kArgument, "Round channelSize up to whole blocks of 32 bytes.",
           "LoadData takes no channelSize of %lld for %s", static_cast<long long>(channels), NameOf(type));
}

void CheckWindows(const Api& api, const Typed& from, const AscendC::detail::ImageToColumns& params,
                  const Windows& windows) {
    constexpr uint32_t kLeastBoundary = 1024;
    const CubeRegisters& settings = Settings();
    const FeatureMap& map = settings.maps[params.fMatrixCtrl];
    Validate(api, Argument{"l1H", map.height}, Argument{"l1W", map.width}, Argument{"strideH", params.strideH},
             Argument{"strideW", params.strideW}, Argument{"mStartPt", params.mStartPt},
             Argument{"repeatMode", settings.repeat.repeatMode}, Argument{"fMatrixCtrl", params.fMatrixCtrl});
    const int64_t width = RowElements(from.type), start = from.at.data - ThisCore().base[static_cast<int>(Memory::kL1)];
    if (params.kStartPt % width != 0) {
        Report(rules::kArgumentMisread, "Start at a whole block of 32 bytes.", "LoadData has a kStartPt of %u for %s",
               params.kStartPt, NameOf(from.type));
    }
    const bool endsK = Parts(params.kStartPt + params.kExtension, width) >= windows.Strips();
    const bool endsM = RoundUp(params.mStartPt + params.mExtension, kFractalRows) >= windows.Rows();
    if ((params.kExtension % width != 0 && !endsK) ||
        (BitsOf(from.type) < 32 && params.mExtension % kFractalRows != 0 && !endsM)) {
        Report(rules::kArgumentUndocumented, "Round mExtension and kExtension up.",
               "LoadData takes %u by %u elements, and only the matrix's edge may have part of a fractal",
               params.mExtension, params.kExtension);
    }
    if (settings.boundary != 0 && (settings.boundary < kLeastBoundary || start >= settings.boundary)) {
        Report(rules::kArgumentMisread,
               "Give SetLoadDataBoundary 0, or at least 1024 and more than the image's address.",
               "LoadData reads from address %lld of L1 with a boundary of %u", static_cast<long long>(start),
               settings.boundary);
    }
}

}  // namespace

void LoadFractals(const Operand& to, const Typed& from, const AscendC::LoadData2DParams& params) {
    if (!ThisCore().cube) return;
    const bool fromL1 = from.at.memory != Memory::kGlobal, toL1 = to.memory == Memory::kL1;
    Instruction instruction(fromL1 ? apis::kLoadFromL1 : toL1 ? apis::kLoadFromGm : apis::kLoadGmToL0);
    Validate(instruction.row, Src(from.at), Dst(to), from.type, Argument{"sid", params.sid});
    IgnoreTransposing(params.ifTranspose && !fromL1);
    const bool transposes = params.ifTranspose && fromL1;
    if (transposes && BitsOf(from.type) != 16) {
        Report(rules::kDtype, "Use LoadDataWithTranspose.", "LoadData transposes only 16-bit types, and not %s",
               NameOf(from.type));
    }
    if (!CurrentArch().leftFractalsByRows) return LoadAsRectangle(instruction, to, from, params);
    MoveRepeats(instruction, to, from, params, params.startIndex,
                params.srcStride * Direction(instruction.row, params, toL1));
}

void LoadRectangle(const Operand& to, const Typed& from, const AscendC::LoadData2DParamsV2& params) {
    if (!ThisCore().cube) return;
    const bool fromL1 = from.at.memory != Memory::kGlobal;
    Instruction instruction(fromL1 ? apis::kLoadRectangleFromL1 : apis::kLoadRectangleFromGm);
    Validate(instruction.row, from.type, Src(from.at), Dst(to), Argument{"mStep", params.mStep},
             Argument{"kStep", params.kStep}, Argument{"srcStride from L1", fromL1 ? params.srcStride : 0});
    IgnoreTransposing(params.ifTranspose && !fromL1);
    MoveRectangle(instruction, to, from, params);
}

void LoadSquares(const Operand& to, const Typed& from, const AscendC::LoadData2dTransposeParams& params) {
    const int64_t fractals = FractalsInSquare(from.type);
    MoveSquares(to, from, params, params.startIndex * fractals, params.srcStride * fractals, 1);
}

void LoadSquares(const Operand& to, const Typed& from, const AscendC::LoadData2dTransposeParamsV2& params) {
    MoveSquares(to, from, params, params.startIndex, params.srcStride, 1 + params.srcFracGap);
}

Operand ScalesOf(const Operand& factor) {
    constexpr int64_t kBytesForEachScale = 16;
    const CoreState& core = ThisCore();
    const Memory memory = factor.memory == Memory::kL0a ? Memory::kL0aScales : Memory::kL0bScales;
    const int64_t address = factor.data - core.base[static_cast<int>(factor.memory)];
    return {core.base[static_cast<int>(memory)] + address / kBytesForEachScale, memory};
}

void LoadScales(const Operand& to, const Operand& from, const AscendC::LoadData2DMxParams& params) {
    if (!ThisCore().cube || params.xStep == 0 || params.yStep == 0) return;
    Instruction instruction(apis::kLoadScaled);
    Validate(instruction.row, Extra(from));
    RequireApart(instruction.api, params.yStep, {{params.xStep, params.dstStride}});
    for (int64_t x = 0; x < params.xStep; ++x) {
        const int64_t source = (params.xStartPosition + x) * params.srcStride + params.yStartPosition;
        instruction.Move(to, x * params.dstStride * kBlockBytes, from, source * kBlockBytes,
                         params.yStep * kBlockBytes);
    }
}

void LoadSparse(const Operand& to, const Operand& from, const Operand& indices,
                const AscendC::LoadData2DParams& params) {
    if (!ThisCore().cube || params.repeatTimes == 0) return;
    Instruction instruction(apis::kLoadDataWithSparse);
    Validate(instruction.row, DType::kInt8);
    Validate(instruction.row, Src(from), Extra(indices), Dst(to));
    instruction.Move(to, 0, from, params.startIndex * kFractalBytes, params.repeatTimes * kFractalBytes);
    const Span span =
        instruction.Read(indices, params.startIndex * kIndexFractalBytes, params.repeatTimes * kIndexFractalBytes);
    memcpy(SparseIndices(to.data), span.start, span.bytes);
    constexpr int64_t kScale = kFractalBytes / kIndexFractalBytes;
    for (const Tainted& part : FindTainted(instruction, span)) {
        PassOnTaint({to.data + part.offset * kScale, static_cast<size_t>(part.bytes * kScale), to.memory}, part.taint);
    }
}

void LoadColumns(const Operand& to, const Typed& from, const AscendC::detail::ImageToColumns& params) {
    if (!ThisCore().cube) return;
    Instruction instruction(apis::kLoadImage);
    Validate(instruction.row, from.type);
    Validate(instruction.row, Src(from.at), Dst(to));
    const int64_t width = RowElements(from.type);
    const bool transposes = params.enTranspose || to.memory == Memory::kL0b;

    CheckChannels(from.type, params.channelSize);
    if (params.channelSize % width != 0 || params.enSmallK)
        Unsupported("LoadData", "with a part of a block of channels");
    if (transposes && BitsOf(from.type) < 16 && CurrentArch().leftFractalsByRows) {
        Report(rules::kDtype, "Use LoadDataWithTranspose.", "LoadData in its 3D form cannot transpose %s",
               NameOf(from.type));
    }
    const Windows windows(from.at, from.type, params);
    const AscendC::LoadDataRepeatParam repeat = Settings().repeat;
    if (windows.Empty() || params.mExtension == 0 || params.kExtension == 0 || repeat.repeatTime == 0) return;
    CheckWindows(instruction.row, from, params, windows);

    if (!transposes && repeat.repeatMode != 0 && repeat.repeatTime > 1 && params.mExtension > kFractalRows) {
        Unsupported("LoadData", "with repeats along K of more than 16 rows, unless it transposes");
    }

    // The repeats join up into one matrix.
    const int64_t down = repeat.repeatMode == 0 ? repeat.repeatTime : 1;
    const int64_t across = repeat.repeatMode == 0 ? 1 : repeat.repeatTime;
    const int64_t height =
        down == 1 ? params.mExtension : RoundUp(params.mExtension, transposes ? width : kFractalRows);
    const int64_t strips = Parts(params.kExtension, width);
    Plain matrix(down * height, across * strips, transposes ? std::max(width, kFractalRows) : kFractalRows);
    Shadow shadow(matrix.bytes.size());
    for (int64_t band = 0; band < down; ++band) {
        for (int64_t strip = 0; strip < across * strips; ++strip) {
            windows.Read(instruction, params.kStartPt / width + strip / strips * repeat.repeatStride + strip % strips,
                         params.mStartPt + band * repeat.repeatStride * kFractalRows, params.mExtension, matrix,
                         band * height * matrix.pitch + strip * kBlockBytes, shadow);
        }
    }
    if (!transposes) return matrix.Store(instruction, to, across * strips, shadow, shadow.Bytes());
    Plain turned(across * strips * width, matrix.rows / width);
    std::vector<uint8_t> twin(shadow.Bytes() != nullptr ? turned.bytes.size() : 0);
    const auto turn = [&](uint8_t* result, const uint8_t* source) {
        Transpose(result, turned.pitch, source, matrix.pitch, matrix.rows, across * strips * width, BitsOf(from.type));
    };
    turn(turned.bytes.data(), matrix.bytes.data());
    if (!twin.empty()) turn(twin.data(), shadow.Bytes());
    const bool padsStrips = to.memory == Memory::kL0a && CurrentArch().leftFractalsByRows;
    turned.Store(instruction, to, Parts(padsStrips ? matrix.rows : down * height, width), shadow,
                 twin.empty() ? nullptr : twin.data());
}

void LoadColumns(const Operand& to, const Typed& from, const AscendC::LoadData3DParamsV2Pro& params) {
    const auto extent = [&](int index) { return static_cast<uint16_t>(params.extConfig >> (16 * index)); };
    const auto filter = [&](int index) { return static_cast<uint8_t>(params.filterConfig >> (8 * index)); };
    LoadColumns(to, from,
                {{},
                 0,
                 0,
                 params.channelSize,
                 extent(0),
                 extent(1),
                 extent(2),
                 extent(3),
                 filter(0),
                 filter(1),
                 filter(2),
                 filter(3),
                 filter(4),
                 filter(5),
                 params.enTranspose,
                 params.enSmallK,
                 params.filterSizeW,
                 params.filterSizeH,
                 params.fMatrixCtrl});
}

}  // namespace opsbuild::emu::cube
