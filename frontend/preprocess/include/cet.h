/* For assembly files: the landing pad for indirect branches, and the note that says what -fcf-protection promises. */
#ifndef __SANCC_CET_H
#define __SANCC_CET_H
#ifdef __ASSEMBLER__

#if defined __CET__ && (__CET__ & 1)
#define _CET_ENDBR endbr64
#else
#define _CET_ENDBR
#endif

#ifdef __CET__
    .pushsection .note.gnu.property, "a", @note
    .balign 8
    .long 4, 16, 5              /* the sizes of the owner and of the property; NT_GNU_PROPERTY_TYPE_0 */
    .asciz "GNU"
    .long 0xc0000002, 4         /* GNU_PROPERTY_X86_FEATURE_1_AND, and its size */
    .long __CET__, 0            /* the features, and padding */
    .popsection
#endif

#endif
#endif
