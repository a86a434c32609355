#ifndef LEHR_CUSTOM_H
#define LEHR_CUSTOM_H

#include "core.h"

#endif
