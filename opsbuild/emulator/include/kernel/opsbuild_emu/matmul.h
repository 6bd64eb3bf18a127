// The library side of the Matmul object. It computes straight from the operands, in the core that calls it.
#pragma once

#include "adv_api/matmul/matmul_config.h"
#include "opsbuild_emu/buffers.h"
#include "opsbuild_emu/transfer.h"

namespace opsbuild::emu::cube {

constexpr bool SumsIntegers(DType factor) { return !IsFloating(factor) && !IsSmallFloat(factor); }

struct MatrixKind {
    DType type;
    Memory memory;
    CubeFormat format;
    bool mayTranspose;
    LayoutMode layout;
    bool shared;

    constexpr bool ByColumns() const { return format == CubeFormat::COLUMN_MAJOR; }
};

enum class Triangle : uint8_t { kWhole, kUpper, kLower };
// Along which side a block's two vector cores each get half of every base block of C.
enum class Halves : uint8_t { kNone, kM, kN };

// What a DataCopyOut callback is told about a block.
struct BlockCopy {
    uint8_t quantMode;
    uint16_t cBurstNum;
    uint16_t burstLen;
    uint16_t srcStride;
    uint32_t dstStride;
    uint16_t oriNSize;
    bool enUnitFlag;
    uint64_t quantScalar;
    uint64_t cbufWorkspaceAddr;
    int curM;
    int curN;
};

// A kernel's callbacks get a tensor at `address` of L1 or L0C.
using CopyIn = void (*)(uint32_t address, uint32_t bytes, const void* matrix, int row, int column, int height,
                        int width, uint64_t info, uint64_t data);
using CopyOut = void (*)(void* to, uint32_t address, uint32_t bytes, const BlockCopy& copy, uint64_t info,
                         uint64_t data);

// All that the template arguments say.
struct MatmulKind {
    MatrixKind a, b, c, bias;
    MatmulApiStaticTiling constants;
    Triangle triangle;
    const char* replacedModule;  // Null, or the words for a module that the kernel's policy replaces.
    bool sparse;
    bool client;  // It is driven from a vector core, and the device would send its calls to the cube core.
    CopyIn copyA, copyB;
    CopyOut copyC;
    bool scaled;
    MatrixKind scaleA, scaleB;
    Halves halves;
};

struct MatmulInput {
    Operand at{};
    bool given = false;
    bool transposed = false;  // As it is stored, so COLUMN_MAJOR turns the call's flag round.
    float scalar = 0;
    int32_t snapshot = -1;  // Which copy holds it. A client copies a tensor out of UB as soon as it is set.
};

struct Batches {
    uint32_t a, b;
    uint32_t strideA, strideB;  // 0 for the layout's own.
    bool sequential;
    bool accumulates;
    uint8_t atomic;
};

// What the calls so far have set.
struct MatmulState {
    const MatmulKind* kind;
    TCubeTiling tiling{};
    int32_t orgM = 0, orgN = 0, orgKa = 0, orgKb = 0, orgKc = 0;
    int32_t m = 0, n = 0, k = 0;
    MatmulInput a{}, b{}, bias{}, quantVector{}, sparseIndex{}, scaleA{}, scaleB{};
    bool hasQuantScalar = false;
    uint64_t quantScalar = 0;
    bool hf32 = false;
    bool hf32TiesAway = false;
    bool cubeSaturates = false;
    uint64_t userInfo = 0, userData = 0;
};

// A client keeps its operands and its shape in the message for its next request. A call that sends a message of its
// own clears them.
class UnsentSettings {
public:
    enum Setting : uint8_t { kA, kB, kBias, kShape, kQuantisation, kSettings };

    void Note(Setting setting, bool changes);
    void Discard(const char* api);
    // Reports a setting that should have come after SetOrgShape.
    void RequireNone() const;
    bool Has(Setting setting) const { return Contains(made_, setting); }
    // Reports a setting that has been discarded and not made again.
    void Send(const char* api);

private:
    uint32_t made_ = 0;
    uint32_t changed_ = 0;
    const char* discardedBy_[kSettings] = {};
};

struct MatmulMemory;

// The methods with capitalised Ascend C names are the API itself.
class OPSBUILD_EMU_API MatmulEngine {
public:
    explicit MatmulEngine(const MatmulKind& kind) : state_{&kind} {}
    // A copy takes the settings. Kernels choose among objects with different tilings that way.
    MatmulEngine(const MatmulEngine& other) { *this = other; }
    MatmulEngine& operator=(const MatmulEngine& other);
    ~MatmulEngine();

    void SetOrgShape(int m, int n, int k) { SetOrgShape(m, n, k, k); }
    void SetOrgShape(int m, int n, int ka, int kb, int kc = 0);
    void SetSingleShape(int m, int n, int k) { SetTail(m, n, k); }
    void SetTail(int m = -1, int n = -1, int k = -1);
    void DisableBias() { state_.bias.given = false; }
    void ClearBias() { DisableBias(); }
    void SetQuantScalar(uint64_t parameter);
    void SetBatchNum(int32_t a, int32_t b) { batchesA_ = a, batchesB_ = b; }
    void SetHF32(bool enabled = false, int32_t mode = 0);
    void SetUserDefInfo(uint64_t info);
    void SetSubBlockIdx(uint8_t index) { subBlock_ = index; }
    uint8_t GetSubBlockIdx() const { return subBlock_; }
    void WaitIterateAll() { AwaitNotice("WaitIterateAll"); }
    void WaitIterateBatch() { AwaitNotice("WaitIterateBatch"); }
    void WaitGetTensorC() { Await("WaitGetTensorC"); }
    void End();

    // REGIST_MATMUL_OBJ's part for this object. False if the core has nothing more to do.
    bool Enrol(uint32_t ordinal, const void* systemWorkspace, const Arena* arena);

protected:
    bool IsEnrolled() const { return enrolled_; }
    void Start(const TCubeTiling* tiling);
    void SetInput(MatmulInput& input, const Operand& at, uint32_t localBytes, bool transposed = false);
    void SetScalar(MatmulInput& input, float value);
    bool ComputeNext(bool sync, bool accumulates, const Operand* accumulator);
    void FetchBlock(bool sync, const Operand& to, uint8_t atomic, bool sequential, const Operand* alsoTo = nullptr);
    uint8_t* FetchFromWorkspace();
    // Both follow an asynchronous Iterate. The rows' length counts elements, and their gaps are as in DataCopyPad.
    void FetchBuffered(const Operand& to, uint32_t room, bool waits);
    void FetchPadded(const Operand& to, Bursts rows);
    void ComputeAll(bool sync, const Operand& to, uint8_t atomic, bool sequential, bool fake);
    void ComputeBatches(bool sync, const Operand& to, const Batches& batches, uint32_t rounds = 1);
    // The next round's results in the workspace. With `to`, they are copied there.
    uint8_t* FetchBatches(uint32_t a, uint32_t b, const Operand* to);

    MatmulState state_;
    Operand workspace_{};
    int32_t batchesA_ = 0, batchesB_ = 0;
    uint64_t notices_ = 0;   // Asynchronous calls whose end the cube core announces, and that nothing has waited for.
    bool buffered_ = false;  // An asynchronous Iterate has put every block in the workspace.

private:
    MatmulMemory& Scratch();
    void Restart();
    void ForgetPanels();
    bool Computes() const;
    bool SendsMessages() const;
    void SendOwnMessage(const char* api);
    bool Begin(const char* api);
    void Meet(const char* api);
    void Finish(const char* api, bool sync);
    void Await(const char* api);
    void AwaitNotice(const char* api);

    MatmulMemory* memory_ = nullptr;
    UnsentSettings unsent_;
    int64_t computed_ = 0;
    int64_t fetched_ = 0;
    uint64_t requests_ = 0;
    uint32_t ordinal_ = 0;
    uint8_t subBlock_ = 0;
    bool enrolled_ = false;
};

}  // namespace opsbuild::emu::cube
