// The number under which operators log.
#pragma once

enum { OP = 63 };
