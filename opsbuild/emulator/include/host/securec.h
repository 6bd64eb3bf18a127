// The bounds-checked string and memory functions. Each checks its destination's size and writes nothing past it.
#pragma once

#include <errno.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef int errno_t;

#ifndef EOK
#define EOK 0
#endif
#define EINVAL_AND_RESET 150
#define ERANGE_AND_RESET 162
#define EOVERLAP_AND_RESET 182
#define SECUREC_MEM_MAX_LEN 0x7fffffffUL
#define SECUREC_STRING_MAX_LEN 0x7fffffffUL

static inline errno_t opsbuild_check_destination(const void* dest, size_t destMax) {
    if (destMax == 0 || destMax > SECUREC_MEM_MAX_LEN) return ERANGE;
    return dest == NULL ? EINVAL : EOK;
}

static inline errno_t memset_s(void* dest, size_t destMax, int value, size_t count) {
    const errno_t error = opsbuild_check_destination(dest, destMax);
    if (error != EOK) return error;
    memset(dest, value, count > destMax ? destMax : count);
    return count > destMax ? ERANGE_AND_RESET : EOK;
}

static inline errno_t memmove_s(void* dest, size_t destMax, const void* src, size_t count) {
    const errno_t error = opsbuild_check_destination(dest, destMax);
    if (error != EOK) return error;
    if (src == NULL || count > destMax) {
        memset(dest, 0, destMax);
        return src == NULL ? EINVAL_AND_RESET : ERANGE_AND_RESET;
    }
    memmove(dest, src, count);
    return EOK;
}

static inline errno_t memcpy_s(void* dest, size_t destMax, const void* src, size_t count) {
    const size_t to = (size_t)dest, from = (size_t)src;
    const size_t distance = to > from ? to - from : from - to;
    if (src != NULL && distance != 0 && distance < count && count <= destMax) {
        const errno_t error = memset_s(dest, destMax, 0, destMax);
        return error != EOK ? error : EOVERLAP_AND_RESET;
    }
    return memmove_s(dest, destMax, src, count);
}

static inline errno_t opsbuild_write_text(char* dest, size_t destMax, int append, const char* src, size_t count) {
    const errno_t error = opsbuild_check_destination(dest, destMax);
    size_t start = 0, length = 0;
    if (error != EOK) return error;
    while (append && start < destMax && dest[start] != '\0') ++start;
    while (src != NULL && length < count && src[length] != '\0') ++length;
    if (src == NULL || length >= destMax - start) {
        dest[0] = '\0';
        return src == NULL || start == destMax ? EINVAL_AND_RESET : ERANGE_AND_RESET;
    }
    memmove(dest + start, src, length);
    dest[start + length] = '\0';
    return EOK;
}

static inline errno_t strncpy_s(char* dest, size_t destMax, const char* src, size_t count) {
    return opsbuild_write_text(dest, destMax, 0, src, count);
}
static inline errno_t strcpy_s(char* dest, size_t destMax, const char* src) {
    return opsbuild_write_text(dest, destMax, 0, src, destMax);
}
static inline errno_t strncat_s(char* dest, size_t destMax, const char* src, size_t count) {
    return opsbuild_write_text(dest, destMax, 1, src, count);
}
static inline errno_t strcat_s(char* dest, size_t destMax, const char* src) {
    return opsbuild_write_text(dest, destMax, 1, src, destMax);
}
static inline char* strtok_s(char* text, const char* separators, char** rest) {
    return strtok_r(text, separators, rest);
}

// The formatting functions return the length, or -1 if the text was cut short or did not fit.
static inline int vsnprintf_s(char* dest, size_t destMax, size_t count, const char* format, va_list values) {
    int length;
    if (opsbuild_check_destination(dest, destMax) != EOK || format == NULL) return -1;
    length = vsnprintf(dest, count < destMax ? count + 1 : destMax, format, values);
    if (length >= 0 && (size_t)length <= count && (size_t)length < destMax) return length;
    if (count >= destMax) dest[0] = '\0';
    return -1;
}
static inline int vsprintf_s(char* dest, size_t destMax, const char* format, va_list values) {
    return vsnprintf_s(dest, destMax, destMax, format, values);
}
static inline int snprintf_s(char* dest, size_t destMax, size_t count, const char* format, ...) {
    int length;
    va_list values;
    va_start(values, format);
    length = vsnprintf_s(dest, destMax, count, format, values);
    va_end(values);
    return length;
}
static inline int sprintf_s(char* dest, size_t destMax, const char* format, ...) {
    int length;
    va_list values;
    va_start(values, format);
    length = vsprintf_s(dest, destMax, format, values);
    va_end(values);
    return length;
}

// These two return the length of what fitted.
static inline int vsnprintf_truncated_s(char* dest, size_t destMax, const char* format, va_list values) {
    int length;
    if (opsbuild_check_destination(dest, destMax) != EOK || format == NULL) return -1;
    length = vsnprintf(dest, destMax, format, values);
    return length >= 0 && (size_t)length >= destMax ? (int)(destMax - 1) : length;
}
static inline int snprintf_truncated_s(char* dest, size_t destMax, const char* format, ...) {
    int length;
    va_list values;
    va_start(values, format);
    length = vsnprintf_truncated_s(dest, destMax, format, values);
    va_end(values);
    return length;
}

// Numbers only: a conversion that writes text takes its buffer's size too, which sscanf would misread.
static inline int sscanf_s(const char* text, const char* format, ...) {
    const char* at = format;
    int count;
    va_list values;
    if (text == NULL || format == NULL) return -1;
    while ((at = strchr(at, '%')) != NULL) {
        at += 1 + strspn(at + 1, "0123456789hlLjzt");
        if (*at == 's' || *at == 'c' || *at == '[') {
            fputs("opsbuild: the emulator does not support sscanf_s with %s, %c or %[\n", stderr);
            abort();
        }
        if (*at != '\0') ++at;
    }
    va_start(values, format);
    count = vsscanf(text, format, values);
    va_end(values);
    return count;
}
