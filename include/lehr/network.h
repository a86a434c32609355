#ifndef LEHR_NETWORK_H
#define LEHR_NETWORK_H

#include "core.h"

#endif
