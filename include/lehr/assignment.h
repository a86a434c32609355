#ifndef LEHR_ASSIGNMENT_H
#define LEHR_ASSIGNMENT_H

#include "core.h"

#endif
