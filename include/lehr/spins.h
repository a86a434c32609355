#ifndef LEHR_SPINS_H
#define LEHR_SPINS_H

#include "core.h"

#endif
