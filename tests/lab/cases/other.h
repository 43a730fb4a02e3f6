// Needs the header too.
#include "unguarded.h"
