// The vector unit's high-level APIs.
#pragma once

#include "adv_api/activation/functions.h"
#include "adv_api/activation/softmax.h"
#include "adv_api/filter/filter.h"
#include "adv_api/index/arithprogression.h"
#include "adv_api/math/functions.h"
#include "adv_api/normalization/norms.h"
#include "adv_api/pad/pad.h"
#include "adv_api/quantization/quantization.h"
#include "adv_api/reduce/reduce.h"
#include "adv_api/sort/topk.h"
#include "adv_api/transpose/transpose.h"

#if OPSBUILD_ARCH_HAS_VECTOR_REGISTERS
#include "adv_api/supplement/algorithms.h"
#include "adv_api/supplement/broadcast.h"
#include "adv_api/supplement/random.h"
#include "adv_api/supplement/scaling.h"
#include "adv_api/supplement/sort.h"
#else
#include "adv_api/pad/broadcast.h"
#include "adv_api/unmodelled.h"
#endif
