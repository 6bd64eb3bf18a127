// An operator's attributes, by their place in its OpDef. Each getter gives null past the last one.
#pragma once

#include <vector>

#include "exe_graph/runtime/continuous_vector.h"

namespace gert {

class RuntimeAttrs {
public:
    // Each value is held in 8-byte words: an int64_t, a float, a bool, the characters of a string, or a list.
    using Value = std::vector<uint64_t>;

    RuntimeAttrs() = default;
    explicit RuntimeAttrs(std::vector<Value> values) : values_(std::move(values)) {
        // Some operators read a scalar as a list. They find an empty one, and not whatever the heap holds.
        for (Value& value : values_) {
            while (value.size() * sizeof(uint64_t) < sizeof(ContinuousVector)) value.push_back(0);
        }
    }

    template <typename T>
    const T* GetAttrPointer(size_t index) const {
        return index < values_.size() ? reinterpret_cast<const T*>(values_[index].data()) : nullptr;
    }
    const int64_t* GetInt(size_t index) const { return GetAttrPointer<int64_t>(index); }
    const float* GetFloat(size_t index) const { return GetAttrPointer<float>(index); }
    const bool* GetBool(size_t index) const { return GetAttrPointer<bool>(index); }
    const char* GetStr(size_t index) const { return GetAttrPointer<char>(index); }
    const TypedContinuousVector<int64_t>* GetListInt(size_t index) const {
        return GetAttrPointer<TypedContinuousVector<int64_t>>(index);
    }
    const TypedContinuousVector<float>* GetListFloat(size_t index) const {
        return GetAttrPointer<TypedContinuousVector<float>>(index);
    }
    const ContinuousVectorVector* GetListListInt(size_t index) const {
        return GetAttrPointer<ContinuousVectorVector>(index);
    }
    const ContinuousVectorVector* GetListListFloat(size_t index) const { return GetListListInt(index); }
    size_t GetAttrNum() const { return values_.size(); }

private:
    std::vector<Value> values_;
};

}  // namespace gert
