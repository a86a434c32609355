#ifndef LEHR_FUNCTION_H
#define LEHR_FUNCTION_H

#include "core.h"

#endif
