#ifndef LEHR_TOUR_H
#define LEHR_TOUR_H

#include "core.h"

#endif
