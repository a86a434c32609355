#include <stdint.h>

typedef int32_t value;
typedef float real;
#define BARRED (INT32_C(1) << 30)
#define SWAPS lehr_whole_swaps

#include "models/assignment/swaps.h"
