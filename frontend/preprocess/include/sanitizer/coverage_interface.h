/* Sanitizer coverage. */
#ifndef __SANCC_SANITIZER_COVERAGE_INTERFACE_H
#define __SANCC_SANITIZER_COVERAGE_INTERFACE_H
#include <sanitizer/common_interface_defs.h>

void __sanitizer_cov_dump(void);
void __sanitizer_cov_reset(void);
void __sanitizer_dump_coverage(const uintptr_t *, uintptr_t);

#endif
