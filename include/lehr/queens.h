#ifndef LEHR_QUEENS_H
#define LEHR_QUEENS_H

#include "core.h"

#endif
