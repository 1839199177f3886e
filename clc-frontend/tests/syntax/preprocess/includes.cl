// options: -I headers -DFOLDER=nested
#include <once.h>
#include "nested/../once.h"
#define TEXT(x) #x
#define STRING(x) TEXT(x)
#include STRING(FOLDER/outer.h)
#define ANGLED <nested/outer.h>
#include ANGLED
#include "given/outer.h"
#include "./given/inner.h"
#if __has_include("once.h") && __has_include(<given/outer.h>) && !__has_include(<absent.h>) && !__has_include("nested")
int found;
#endif
