#ifndef LEHR_TABLE_H
#define LEHR_TABLE_H

#include "core.h"

#endif
