/* What the coverage runtime needs of the dynamic loader. */

struct segment { u32 type, flags; u64 offset, address, physical_address, file_size, size, alignment; };
struct loaded_file { char *base; const char *name; const struct segment *segments; unsigned short segment_count; };
int dl_iterate_phdr(int (*)(struct loaded_file *, u64, void *), void *);

/* Gives a word through which the file calls one of these functions of another file, or 0. An empty name ends their list. */
SHARED u64 __sancc_find_slot(struct loaded_file *file, const char *names) {
    enum { PT_DYNAMIC = 2, DT_PLTRELSZ = 2, DT_STRTAB = 5, DT_SYMTAB, DT_RELA, DT_RELASZ, DT_JMPREL = 23 };
    enum { R_GLOB_DAT = 6, R_JUMP_SLOT };
    struct relocation { u64 offset; u32 type, symbol; long addend; };
    struct symbol { u32 name; unsigned short kind, section; u64 value, size; };
    u64 tags[DT_JMPREL + 1], base = (u64)file->base;
    for (int tag = 0; tag <= DT_JMPREL; tag++)
        tags[tag] = 0;
    for (const struct segment *segment = file->segments; segment < file->segments + file->segment_count; segment++)
        for (u64 *entry = (u64 *)(base + segment->address); segment->type == PT_DYNAMIC && *entry; entry += 2)
            if (*entry <= DT_JMPREL)
                tags[*entry] = entry[1];
    /* glibc has added the base to the addresses, and musl has not. */
    u64 shift = tags[DT_SYMTAB] < base ? base : 0;
    for (int is_lazy = 0; is_lazy < 2; is_lazy++) {
        struct relocation *next = (struct relocation *)(shift + tags[is_lazy ? DT_JMPREL : DT_RELA]);
        for (u64 left = tags[is_lazy ? DT_PLTRELSZ : DT_RELASZ] / sizeof *next; left; left--, next++) {
            const struct symbol *symbol = (struct symbol *)(shift + tags[DT_SYMTAB]) + next->symbol;
            if ((next->type != R_GLOB_DAT && next->type != R_JUMP_SLOT) || symbol->section)
                continue;
            const char *name = (char *)(shift + tags[DT_STRTAB] + symbol->name);
            for (const char *wanted = names, *rest; *wanted;) {
                for (rest = name; *wanted && *rest == *wanted; rest++)
                    wanted++;
                if (!*wanted && !*rest)
                    return base + next->offset;
                while (*wanted++) {}
            }
        }
    }
    return 0;
}

/* The program is the first file. */
SHARED int __sancc_find_exit_slot(struct loaded_file *file, u64 size, void *result) {
    *(u64 *)result = __sancc_find_slot(file, "_Exit\0");
    return 1;
}

/* By this a library finds the others' `__sancc_process`, whatever symbols they export. The compiler fills it in. */
struct note { u32 head[5]; int distance; };
SHARED const struct note __sancc_note __attribute__((section(".note.sancc.coverage"), aligned(4))) = {1};

/* Null for a file without coverage. */
SHARED const struct note *__sancc_find_note(struct loaded_file *file) {
    enum { PT_NOTE = 4 };
    for (const struct segment *segment = file->segments; segment < file->segments + file->segment_count; segment++)
        for (u64 at = 0; segment->type == PT_NOTE && at + sizeof(struct note) <= segment->size; at += 4) {
            const struct note *note = (const struct note *)(file->base + segment->address + at);
            int same = 0;
            while (same < 5 && note->head[same] == __sancc_note.head[same])
                same++;
            if (same == 5)
                return note;
        }
    return 0;
}

SHARED int __sancc_sets_actions_unwatched(struct loaded_file *file, u64 size, void *unused) {
    return !__sancc_find_note(file) && __sancc_find_slot(file, "sigaction\0signal\0__sysv_signal\0");
}
