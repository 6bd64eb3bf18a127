#include "register/op_def_registry.h"

namespace ops {

// Counts the elements of x in each of `bins` equal parts of [least, most). It leaves out the others, and NaN.
class ValueHistogram : public OpDef {
public:
    explicit ValueHistogram(const char* name) : OpDef(name) {
        this->Input("x")
            .ParamType(REQUIRED)
            .DataType({ge::DT_BF16, ge::DT_FLOAT16, ge::DT_FLOAT})
            .Format({ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND})
            .UnknownShapeFormat({ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND})
            .AutoContiguous();
        this->Output("counts")
            .ParamType(REQUIRED)
            .DataType({ge::DT_INT32, ge::DT_INT32, ge::DT_INT32})
            .Format({ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND})
            .UnknownShapeFormat({ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND})
            .InitValue(0);
        this->Attr("bins").AttrType(REQUIRED).Int();
        this->Attr("least").AttrType(REQUIRED).Float();
        this->Attr("most").AttrType(REQUIRED).Float();
        this->AICore().AddConfig("ascend950");
    }
};

OP_ADD(ValueHistogram);

}  // namespace ops
