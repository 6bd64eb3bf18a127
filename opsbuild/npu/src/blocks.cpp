// FRACTAL_NZ: each matrix is cut into columns of blocks, and padded with zeros to whole blocks.
#include "backend.h"

namespace opsbuild::npu {
namespace {

constexpr int64_t kBlockRows = 16;

// Rows and columns of the matrices, and of whole blocks.
struct Matrices {
    explicit Matrices(const torch_npu::NPUStorageDesc& description) {
        const auto base = description.base_sizes_.rbegin(), stored = description.storage_sizes_.rbegin();
        rows = base[1], columns = base[0];
        blockColumns = stored[0], blocksDown = stored[2], blocksAcross = stored[3];
        count = c10::multiply_integers(base + 2, description.base_sizes_.rend());
    }

    at::Tensor Padded(const at::Tensor& like) const {
        return like.new_zeros({count, blocksDown * kBlockRows, blocksAcross * blockColumns});
    }
    at::Tensor Inside(const at::Tensor& padded) const { return padded.narrow(1, 0, rows).narrow(2, 0, columns); }
    at::Tensor AsBlocks(const at::Tensor& padded) const {
        return padded.view({count, blocksDown, kBlockRows, blocksAcross, blockColumns}).permute({0, 3, 1, 2, 4});
    }
    at::Tensor Stored(const at::Tensor& flat) const {
        return flat.view({count, blocksAcross, blocksDown, kBlockRows, blockColumns});
    }
    at::Tensor Plain(const at::Tensor& flat) const {
        return flat.narrow(0, 0, count * rows * columns).view({count, rows, columns});
    }

    int64_t count, rows, columns, blocksDown, blocksAcross, blockColumns;
};

// Integers as wide as the storage's elements, since only bits move.
at::Tensor ElementsOf(const torch_npu::NPUStorageDesc& description, const at::Tensor& bytes) {
    const size_t width = description.data_type_.itemsize();
    return bytes.view(width == 1 ? at::kByte : width == 2 ? at::kShort : at::kInt);
}

}  // namespace

const torch_npu::NPUStorageDesc* BlocksOf(const c10::Storage& storage) {
    const auto* const own = dynamic_cast<const torch_npu::NPUStorageImpl*>(storage.unsafeGetStorageImpl());
    return own != nullptr && own->npu_desc_.npu_format_ == ACL_FORMAT_FRACTAL_NZ ? &own->npu_desc_ : nullptr;
}

c10::DimVector BlockedSizes(c10::IntArrayRef sizes, size_t elementBytes) {
    // torch_npu gives elements of 4 bytes the blocks of float16.
    const int64_t columns = elementBytes == 1 ? 32 : 16;
    const auto last = sizes.rbegin();
    c10::DimVector blocked(sizes.begin(), sizes.end() - 2);
    blocked.append({(last[0] + columns - 1) / columns, (last[1] + kBlockRows - 1) / kBlockRows, kBlockRows, columns});
    return blocked;
}

void Unblock(const torch_npu::NPUStorageDesc& description, const at::Tensor& plain, const at::Tensor& blocked) {
    if (blocked.numel() == 0) return;
    const Matrices matrices(description);
    const at::Tensor from = ElementsOf(description, blocked), padded = matrices.Padded(from);
    matrices.AsBlocks(padded).copy_(matrices.Stored(from));
    matrices.Plain(ElementsOf(description, plain)).copy_(matrices.Inside(padded));
}

void Block(const torch_npu::NPUStorageDesc& description, const at::Tensor& blocked, const at::Tensor& plain) {
    if (blocked.numel() == 0) return;
    const Matrices matrices(description);
    const at::Tensor from = ElementsOf(description, plain), padded = matrices.Padded(from);
    matrices.Inside(padded).copy_(matrices.Plain(from));
    matrices.Stored(ElementsOf(description, blocked)).copy_(matrices.AsBlocks(padded));
}

void RefuseResizingBlocks(const c10::Storage& storage) {
    if (BlocksOf(storage) != nullptr)
        Lacks("resizing a tensor in FRACTAL_NZ", "Convert it first, with torch_npu.npu_format_cast(tensor, 2).");
}

}  // namespace opsbuild::npu
