// For an editor only: what CANN's kernel build generates for each operator, in the shape that a kernel sees.
#pragma once

#include "kernel_operator.h"
#include "kernel_tiling/kernel_tiling.h"

#define __tiling_data_ptr__

#define GET_TILING_DATA_WITH_STRUCT(type, name, source) type& name = *(type*)(source);
#define GET_TILING_DATA(name, source) GET_TILING_DATA_WITH_STRUCT(OPSBUILD_TILING_STRUCT, name, source)
#define GET_TILING_DATA_PTR_WITH_STRUCT(type, name, source) type* name = (type*)(source);
#define GET_TILING_DATA_MEMBER(type, member, name, source) auto& name = ((type*)(source))->member;
#define COPY_TILING_WITH_STRUCT(type, source, name) type* name = ((void)(source), (type*)nullptr);
#define COPY_TILING_WITH_ARRAY(type, count, source, name) type(*name)[count] = (type(*)[count])(source);
