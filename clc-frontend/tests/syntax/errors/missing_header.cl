#include "nowhere.h"
not parsed
