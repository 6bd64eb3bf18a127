#include "opdev/platform.h"
