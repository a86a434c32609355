#include <math.h>

typedef double value, real;
#define BARRED INFINITY
#define SWAPS lehr_real_swaps

#include "models/assignment/swaps.h"
