// op::bfloat16 is declared with the other narrow types.
#pragma once

#include <complex>

#include "fp16_t.h"
