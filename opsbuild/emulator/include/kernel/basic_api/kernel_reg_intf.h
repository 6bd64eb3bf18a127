// AscendC::Reg: dav-3510's instructions on vector registers.
#pragma once

#include "basic_api/reg/arithmetic.h"
#include "basic_api/reg/cast_traits.h"
#include "basic_api/reg/dumps.h"
#include "basic_api/reg/masks.h"
#include "basic_api/reg/mixing.h"
#include "basic_api/reg/transfers.h"
#include "basic_api/reg/vector_function.h"
