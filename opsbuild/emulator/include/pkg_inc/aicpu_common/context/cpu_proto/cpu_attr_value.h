// An attribute as an AI CPU kernel reads it, and as a unit test sets it.
#pragma once

#include <string>
#include <vector>

#include "cpu_tensor.h"
#include "opsbuild_emu/aicpu_call.h"

namespace opsbuild {
namespace emu {

inline std::shared_ptr<aicpu::Tensor> ToKernelTensor(const AicpuTensor& given) {
    auto tensor = std::make_shared<aicpu::Tensor>(aicpu::Tensor::OfCall());
    tensor->SetData(given.data);
    tensor->SetDataSize(given.bytes);
    tensor->SetDataType(static_cast<aicpu::DataType>(given.dtype));
    tensor->GetTensorShape()->SetFormat(static_cast<aicpu::Format>(given.format));
    tensor->GetTensorShape()->SetDimSizes({given.shape.begin(), given.shape.end()});
    return tensor;
}

}  // namespace emu
}  // namespace opsbuild

namespace aicpu {

// As on CANN, it holds one value or some lists, and reading it as another kind gives zero or nothing.
class AttrValue {
public:
    AttrValue() = default;

    // A call does not say which kind its whole numbers are, so they can be read as each.
    explicit AttrValue(const opsbuild::emu::AicpuAttr& attr) {
        for (const int64_t number : attr.ints) {
            AddListInt(number);
            AddListBool(number != 0);
            AddListDataType(static_cast<DataType>(number));
        }
        lists_.floats.assign(attr.floats.begin(), attr.floats.end());
        lists_.texts.assign(attr.texts.begin(), attr.texts.end());
        if (attr.ints.size > 0) {
            one_.whole = lists_.ints[0];
            one_.truth = lists_.bools[0];
            one_.dtype = lists_.dtypes[0];
        }
        if (attr.floats.size > 0) one_.real = attr.floats[0];
        if (attr.texts.size > 0) one_.text = attr.texts[0];
        if (attr.tensor != nullptr) one_.tensor = opsbuild::emu::ToKernelTensor(*attr.tensor);
        const int64_t* next = attr.ints.data;
        for (const size_t length : attr.rowLengths) {
            one_.rows.emplace_back(next, next + length);
            next += length;
        }
    }

    int64_t GetInt() const { return one_.whole; }
    bool GetBool() const { return one_.truth; }
    DataType GetDataType() const { return one_.dtype; }
    float GetFloat() const { return one_.real; }
    std::string GetString() const { return one_.text; }
    std::shared_ptr<Tensor> GetTensor() const { return one_.tensor; }
    std::shared_ptr<TensorShape> GetTensorShape() const { return one_.shape; }
    std::vector<std::vector<int64_t>> GetListListInt() const { return one_.rows; }

    std::vector<int64_t> GetListInt() const { return lists_.ints; }
    std::vector<bool> GetListBool() const { return lists_.bools; }
    std::vector<DataType> GetListDataType() const { return lists_.dtypes; }
    std::vector<float> GetListFloat() const { return lists_.floats; }
    std::vector<std::string> GetListString() const { return lists_.texts; }
    std::vector<Tensor> GetListTensor() const { return Values(lists_.tensors); }
    std::vector<TensorShape> GetListTensorShape() const { return Values(lists_.shapes); }

    int32_t ListIntSize() const { return static_cast<int32_t>(lists_.ints.size()); }
    int32_t ListBoolSize() const { return static_cast<int32_t>(lists_.bools.size()); }
    int32_t ListDataTypeSize() const { return static_cast<int32_t>(lists_.dtypes.size()); }
    int32_t ListFloatSize() const { return static_cast<int32_t>(lists_.floats.size()); }
    int32_t ListStringSize() const { return static_cast<int32_t>(lists_.texts.size()); }
    int32_t ListTensorSize() const { return static_cast<int32_t>(lists_.tensors.size()); }
    int32_t ListTensorShapeSize() const { return static_cast<int32_t>(lists_.shapes.size()); }

    void SetInt(int64_t value) { AsOne().whole = value; }
    void SetBool(bool value) { AsOne().truth = value; }
    void SetDataType(DataType value) { AsOne().dtype = value; }
    void SetFloat(float value) { AsOne().real = value; }
    void SetString(const std::string& value) { AsOne().text = value; }
    void SetListListInt(const std::vector<std::vector<int64_t>>& rows) { AsOne().rows = rows; }
    bool SetTensor(const Tensor* tensor) {
        if (tensor != nullptr) AsOne().tensor = Copy(*tensor);
        return tensor != nullptr;
    }
    bool SetTensorShape(const TensorShape* shape) {
        if (shape != nullptr) AsOne().shape = std::make_shared<TensorShape>(*shape);
        return shape != nullptr;
    }

    void AddListInt(int64_t value) { AsLists().ints.push_back(value); }
    void AddListBool(bool value) { AsLists().bools.push_back(value); }
    void AddListDataType(DataType value) { AsLists().dtypes.push_back(value); }
    void AddListFloat(float value) { AsLists().floats.push_back(value); }
    void AddListString(const std::string& value) { AsLists().texts.push_back(value); }
    std::shared_ptr<Tensor> AddListTensor() { return AddNew(AsLists().tensors); }
    std::shared_ptr<TensorShape> AddListTensorShape() { return AddNew(AsLists().shapes); }

    // Despite their names, CANN's add to the list.
    void SetListInt(const std::vector<int64_t>& values) { Append(AsLists().ints, values); }
    void SetListBool(const std::vector<bool>& values) { Append(AsLists().bools, values); }
    void SetListDataType(const std::vector<DataType>& values) { Append(AsLists().dtypes, values); }
    void SetListFloat(const std::vector<float>& values) { Append(AsLists().floats, values); }
    void SetListString(const std::vector<std::string>& values) { Append(AsLists().texts, values); }
    // A null becomes an empty entry, and is not counted in the result.
    uint32_t SetListTensor(const std::vector<Tensor*>& tensors) {
        uint32_t taken = 0;
        for (const Tensor* tensor : tensors) {
            AsLists().tensors.push_back(tensor != nullptr ? Copy(*tensor) : std::make_shared<Tensor>());
            taken += tensor != nullptr;
        }
        return taken;
    }
    uint32_t SetListTensorShape(const std::vector<TensorShape*>& shapes) {
        uint32_t taken = 0;
        for (const TensorShape* shape : shapes) {
            *AddListTensorShape() = shape != nullptr ? *shape : TensorShape();
            taken += shape != nullptr;
        }
        return taken;
    }

private:
    struct One {
        int64_t whole = 0;
        bool truth = false;
        DataType dtype = DT_FLOAT;
        float real = 0;
        std::string text;
        std::shared_ptr<Tensor> tensor;
        std::shared_ptr<TensorShape> shape;
        std::vector<std::vector<int64_t>> rows;
    };
    struct Lists {
        std::vector<int64_t> ints;
        std::vector<bool> bools;
        std::vector<DataType> dtypes;
        std::vector<float> floats;
        std::vector<std::string> texts;
        std::vector<std::shared_ptr<Tensor>> tensors;
        std::vector<std::shared_ptr<TensorShape>> shapes;
    };

    One& AsOne() {
        lists_ = Lists();
        return one_ = One();
    }
    Lists& AsLists() {
        one_ = One();
        return lists_;
    }

    // With a shape of its own, and the same data.
    static std::shared_ptr<Tensor> Copy(const Tensor& tensor) {
        auto copy = std::make_shared<Tensor>();
        copy->SetTensorShape(tensor.GetTensorShape().get());
        copy->SetDataType(tensor.GetDataType());
        copy->SetData(tensor.GetData());
        copy->SetDataSize(tensor.GetDataSize());
        return copy;
    }
    template <typename T>
    static void Append(std::vector<T>& list, const std::vector<T>& values) {
        for (size_t index = 0; index < values.size(); ++index) list.push_back(values[index]);
    }
    template <typename T>
    static std::shared_ptr<T> AddNew(std::vector<std::shared_ptr<T>>& list) {
        list.push_back(std::make_shared<T>());
        return list.back();
    }
    template <typename T>
    static std::vector<T> Values(const std::vector<std::shared_ptr<T>>& list) {
        std::vector<T> values;
        for (const auto& each : list) values.push_back(*each);
        return values;
    }

    One one_;
    Lists lists_;
};

}  // namespace aicpu
