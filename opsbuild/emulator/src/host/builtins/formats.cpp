// TransData: between plain formats and the chip's blocked ones.
//
// A layout is spelt with a letter for each axis. A blocked one splits an axis in two: the capital counts the blocks,
// and the small letter runs inside one. B stands for all the batch axes of a matrix.
#include "host/builtins/builtin.h"

using namespace opsbuild::emu;

namespace {

using Sizes = std::map<char, int64_t>;

std::string Spelling(op::Format format) {
    static const std::map<op::Format, const char*> kSpellings = {{ge::FORMAT_ND, "BMK"},
                                                                 {ge::FORMAT_NCL, "BMK"},
                                                                 {ge::FORMAT_FRACTAL_NZ, "BKMmk"},
                                                                 {ge::FORMAT_NCHW, "NCHW"},
                                                                 {ge::FORMAT_NHWC, "NHWC"},
                                                                 {ge::FORMAT_HWCN, "HWCN"},
                                                                 {ge::FORMAT_NC1HWC0, "NCHWc"},
                                                                 {ge::FORMAT_FRACTAL_Z, "CHWNnc"},
                                                                 {ge::FORMAT_NCDHW, "NCDHW"},
                                                                 {ge::FORMAT_NDHWC, "NDHWC"},
                                                                 {ge::FORMAT_DHWCN, "DHWCN"},
                                                                 {ge::FORMAT_NDC1HWC0, "NDCHWc"},
                                                                 {ge::FORMAT_FRACTAL_Z_3D, "DCHWNnc"}};
    const auto found = kSpellings.find(op::GetPrimaryFormat(format));
    if (found == kSpellings.end()) Unsupported("TransData", NameOf(format));
    return found->second;
}

std::string Capitals(std::string layout) {
    layout.erase(std::remove_if(layout.begin(), layout.end(), [](char letter) { return std::islower(letter); }),
                 layout.end());
    std::sort(layout.begin(), layout.end());
    return layout;
}

// Empty if the shape does not have the layout's rank.
Sizes SizesOf(const std::string& plain, const op::Shape& shape) {
    Dims dims = DimsOf(shape);
    if (plain == "BMK") {
        while (dims.size() < 3) dims.insert(dims.begin(), 1);
        for (; dims.size() > 3; dims.erase(dims.begin())) dims[1] *= dims[0];
    }
    Sizes sizes;
    for (size_t axis = 0; dims.size() == plain.size() && axis < dims.size(); ++axis) sizes[plain[axis]] = dims[axis];
    return sizes;
}

Dims DimsIn(const std::string& layout, const Sizes& sizes) {
    Dims dims;
    for (char letter : layout) dims.push_back(sizes.at(letter));
    return dims;
}

// A plain tensor, its copy padded to whole blocks, and that copy's view in blocked order.
class Blocking {
public:
    Blocking(std::string plain, std::string blocked, const Sizes& sizes, int64_t c0)
        : plain_(std::move(plain)), blocked_(std::move(blocked)), sizes_(sizes), padded_(sizes), split_(sizes) {
        for (char inner : blocked_) {
            if (!std::islower(inner)) continue;
            const char outer = static_cast<char>(std::toupper(inner));
            split_[inner] = inner == 'c' || inner == 'k' ? c0 : 16;
            split_[outer] = (sizes.at(outer) + split_[inner] - 1) / split_[inner];
            padded_[outer] = split_[outer] * split_[inner];
        }
    }

    op::Shape StorageShape(const op::Shape& original) const {
        Dims dims = DimsIn(blocked_, split_);
        if (plain_ == "BMK") {
            dims.erase(dims.begin());
            dims.insert(dims.begin(), &original[0], &original[0] + std::max<size_t>(original.GetDimNum(), 2) - 2);
        }
        // The two fractal weight formats merge everything before N.
        for (; blocked_.find('n') != std::string::npos && dims.size() > 4; dims.erase(dims.begin())) dims[1] *= dims[0];
        return ShapeFrom(dims);
    }

    void AddCopies(aclOpExecutor& executor, const aclTensor& plain, const aclTensor& blocked, bool toBlocked) const {
        const aclTensor& padded = *executor.AllocTensor(ShapeFrom(DimsIn(plain_, padded_)), plain.GetDataType());
        Sizes strides;
        for (size_t axis = 0; axis < plain_.size(); ++axis) {
            const char outer = plain_[axis], inner = static_cast<char>(std::tolower(outer));
            strides[inner] = padded.GetViewStrides()[axis];
            strides[outer] = strides[inner] * (split_.count(inner) != 0 ? split_.at(inner) : 1);
        }
        const aclTensor values = ViewOf(padded, DimsIn(plain_, sizes_), padded.GetViewStrides());
        const aclTensor reordered = ViewOf(padded, DimsIn(blocked_, split_), DimsIn(blocked_, strides));
        if (toBlocked) {
            if (padded_ != sizes_) AddFill(executor, "TransData", padded, 0);
            AddCopy(executor, "TransData", Dense(plain, values), values);
            AddCopy(executor, "TransData", reordered, Dense(blocked, reordered));
        } else {
            AddCopy(executor, "TransData", Dense(blocked, reordered), reordered);
            AddCopy(executor, "TransData", values, Dense(plain, values));
        }
    }

private:
    static aclTensor Dense(const aclTensor& tensor, const aclTensor& like) {
        op::Strides strides;
        op::ToContiguousStrides(like.GetViewShape(), strides);
        return ViewOf(tensor, DimsOf(like.GetViewShape()), strides);
    }

    std::string plain_, blocked_;
    Sizes sizes_, padded_, split_;
};

const aclTensor* Convert(const aclTensor* x, op::Format target, int64_t groups, bool wideBlocks,
                         aclOpExecutor& executor) {
    CHECK_COND(x != nullptr && op::IsContiguous(x), nullptr, "TransData: the input is null, or is not contiguous");
    const op::Format source = x->GetStorageFormat();
    target = op::GetPrimaryFormat(target);
    if (op::GetPrimaryFormat(source) == target) return x;
    const bool toBlocked = op::IsPrivateFormat(target);
    if (toBlocked && op::IsPrivateFormat(source)) Unsupported("TransData", "from one blocked format to another");
    const std::string plain = Spelling(toBlocked ? source : target), blocked = Spelling(toBlocked ? target : source);
    if (std::max<int64_t>(groups, op::GetSubFormat(source)) > 1 && blocked.find('n') != std::string::npos) {
        Unsupported("TransData", "weights in more than one group");
    }
    const op::Shape& original = toBlocked ? x->GetViewShape() : x->GetOriginalShape();
    // An original format that names no axes, such as ND, is taken to be the plain one.
    const op::Format named = x->GetOriginalFormat();
    const bool namesAxes = !toBlocked && !op::IsPrivateFormat(named) && named != ge::FORMAT_ND;
    const std::string originalLayout = namesAxes ? Spelling(named) : plain;
    const Sizes sizes = SizesOf(originalLayout, original);
    CHECK_COND(toBlocked != op::IsPrivateFormat(source) && !sizes.empty() && Capitals(plain) == Capitals(blocked) &&
                   Capitals(plain) == Capitals(originalLayout),
               nullptr, "TransData: %s cannot become %s", x->ToString().GetString(), ge::GetFormatName(target));

    const op::DataType dtype = x->GetDataType();
    const op::Shape& stored = x->GetStorageShape();
    const int64_t natural = wideBlocks && BitsOf(dtype) == 32 ? 16 : 256 / std::max(BitsOf(dtype), 1);
    const int64_t c0 = toBlocked || stored.IsScalar() ? natural : std::max<int64_t>(stored[stored.GetDimNum() - 1], 1);
    const Blocking blocking(plain, blocked, sizes, c0);
    const aclTensor* y = nullptr;
    if (toBlocked) {
        const auto format = ge::GetFormatFromSubAndC0(target, static_cast<int32_t>(groups), __builtin_ctzll(c0) + 1);
        y = executor.AllocTensor(blocking.StorageShape(original), original, dtype, static_cast<op::Format>(format),
                                 source);
    } else {
        CHECK_COND(blocking.StorageShape(original).GetShapeSize() == x->Size(), nullptr,
                   "TransData: the storage shape %s does not hold %s", op::ToString(stored).GetString(),
                   op::ToString(original).GetString());
        y = executor.AllocTensor(plain == originalLayout ? original : ShapeFrom(DimsIn(plain, sizes)), dtype, target);
    }
    blocking.AddCopies(executor, toBlocked ? *x : *y, toBlocked ? *y : *x, toBlocked);
    return y;
}

}  // namespace

namespace l0op {

const aclTensor* TransData(const aclTensor* x, op::Format format, int64_t groups, aclOpExecutor* executor) {
    return Convert(x, format, groups, false, *executor);
}

const aclTensor* TransDataSpecial(const aclTensor* x, op::Format format, int64_t groups, aclOpExecutor* executor) {
    return Convert(x, format, groups, true, *executor);
}

}  // namespace l0op
