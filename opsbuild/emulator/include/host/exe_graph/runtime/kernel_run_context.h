// What a context may be cast to. Tests clear a value's pointer to make that input null.
#pragma once

#include <stddef.h>

typedef struct {
    union {
        void* pointer;
    } data;
} AsyncAnyValue;

// The values are the operator's input tensors, and nothing else.
typedef struct {
    size_t input_size;
    AsyncAnyValue** values;
} KernelRunContext;
