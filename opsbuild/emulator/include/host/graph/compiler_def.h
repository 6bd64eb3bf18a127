// Marks a variable whose only purpose is that its initialiser runs.
#pragma once

#define VAR_UNUSED __attribute__((unused))
