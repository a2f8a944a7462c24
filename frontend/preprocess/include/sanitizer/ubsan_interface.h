/* UndefinedBehaviorSanitizer. */
#ifndef __SANCC_SANITIZER_UBSAN_INTERFACE_H
#define __SANCC_SANITIZER_UBSAN_INTERFACE_H

const char *__ubsan_default_options(void);

#endif
