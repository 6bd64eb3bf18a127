// What the built-in operators that compute share. They work in long double and round once, to the output's dtype.
#pragma once

#include "host/builtins/builtin.h"

namespace opsbuild::emu {

using Real = long double;
using Reals = std::vector<Real>;

// A step's tensors, each in order in contiguous memory. An empty one is null.
struct Buffers {
    std::vector<const uint8_t*> inputs;
    std::vector<uint8_t*> outputs;
};

// Fills the outputs, and returns null. Otherwise it says what is wrong with the values that it was given.
using Compute = std::function<const char*(const Buffers& buffers)>;

// Adds a step that hands `compute` the inputs, and the outputs or else those of the call. All may be any views.
void AddCompute(aclOpExecutor& executor, const BuiltinCall& call, const std::vector<aclTensor>& inputs, Compute compute,
                std::vector<aclTensor> outputs = {});

// Reads and writes a tensor's real elements by index.
class Elements {
public:
    // A blocked format is refused unless the caller knows its layout.
    Elements(const BuiltinCall& call, const aclTensor& tensor, bool knowsBlocks = false);

    Real Read(const uint8_t* data, int64_t index) const { return ReadElement(data + index * bytes_, dtype_).real; }
    void Write(uint8_t* data, int64_t index, Real value) const {
        WriteElement(data + index * bytes_, dtype_, {value, 0});
    }
    Reals ReadAll(const uint8_t* data) const;
    void WriteAll(uint8_t* data, const Reals& values) const;
    int64_t Count() const { return count_; }

private:
    op::DataType dtype_;
    int64_t bytes_;
    int64_t count_;
};

// A shape as the axes before one, that one, and those after it.
struct AroundAxis {
    AroundAxis(const Dims& dims, size_t axis);
    int64_t At(int64_t before, int64_t index, int64_t after) const { return (before * length + index) * inner + after; }

    int64_t outer = 1, length = 1, inner = 1;
};

}  // namespace opsbuild::emu
