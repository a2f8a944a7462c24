// Where unset bits came from, and the report of their use.
//
// Memory has its origins. A value in a register has none: each thread remembers its latest loads of unset bits, and the
// compiler's key for a value says which of those loads can have led to it.

word __asan_get_alloc_stack(word block, word *frames, word most, int *thread);
word __asan_region_is_poisoned(word address, word size);
int fflush(void *file);
int __cxa_atexit(void function(void *), void *argument, void *module);

// An origin is the position of its record, in words. Equal records are one.
enum record_kind { record_variable, record_block, record_declared };
enum { bucket_count = 1 << 16, most_record_words = 16, most_records_in_words = 1 << 28 };

struct record {
    origin next_in_bucket;
    unsigned short kind, length;
    // A variable's line and name, or else a stack.
    word words[];
};

static origin buckets[bucket_count];
static word used_words = 1;

static struct record *record_of(origin source) { return (struct record *)(RECORDS + 8ul * (source & ~KEEPS_CONTENTS)); }

static origin intern(enum record_kind kind, const word *words, word length) {
    word hash = kind;
    for (word index = 0; index < length; index++) hash = (hash ^ words[index]) * 0x9e3779b97f4a7c15;
    origin *bucket = &buckets[hash >> 48], first = __atomic_load_n(bucket, __ATOMIC_ACQUIRE);
    for (origin known = first; known; known = record_of(known)->next_in_bucket) {
        const struct record *record = record_of(known);
        word same = 0;
        while (same < length && record->length == length && record->words[same] == words[same]) same++;
        if (same == length && record->kind == kind) return known;
    }
    word new = __atomic_fetch_add(&used_words, 1 + length, __ATOMIC_RELAXED);
    if (new > most_records_in_words) return 0;
    struct record *record = record_of(new);
    record->next_in_bucket = first, record->kind = kind, record->length = length;
    for (word index = 0; index < length; index++) record->words[index] = words[index];
    // If another thread comes between, one of the two records is made again later.
    __atomic_store_n(bucket, new, __ATOMIC_RELEASE);
    return new;
}

// The compiler's description, in a module that may be unloaded before the report.
struct variable {
    origin known;
    unsigned line;
    char name[];
};

__attribute__((noinline)) static origin intern_variable(struct variable *variable) {
    word words[most_record_words], length = 0;
    fill((word)words, sizeof words, 0);
    words[0] = variable->line;
    for (; variable->name[length] && length < sizeof words - 9; length++) ((char *)&words[1])[length] = variable->name[length];
    return variable->known = intern(record_variable, words, 2 + length / 8);
}

INLINE origin origin_of_variable(struct variable *variable) { return variable->known ?: intern_variable(variable); }

static origin origin_of_block(word block) {
    word frames[most_record_words];
    int thread;
    word count = __asan_get_alloc_stack(block, frames, most_record_words, &thread);
    // It gives addresses within the calls, and the symbolizer wants those after them.
    for (word index = 0; index < count; index++) frames[index]++;
    return intern(record_block, frames, count);
}

// A key is a hash of the function, above a bit for "it came from another function" and bits for its own loads.
enum { key_passed = 1 << 23, key_loads = key_passed - 1, event_count = 64 };

struct event {
    unsigned key;
    origin source;
};

#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))
static THREAD_LOCAL struct event events[event_count];
static THREAD_LOCAL unsigned latest_event;

INLINE void note_event(unsigned key, origin source) {
    struct event *latest = &events[latest_event % event_count];
    if (latest->key != key) latest = &events[++latest_event % event_count];
    *latest = (struct event){key, source};
}

INLINE origin origin_of_value(unsigned key, struct variable *variable) {
    if (variable) return origin_of_variable(variable);
    for (unsigned age = 0; age < event_count; age++) {
        struct event event = events[(latest_event - age) % event_count];
        _Bool is_own = (event.key ^ key) >> 24 == 0;
        if (key & key_passed || (is_own && event.key & key & key_loads)) return event.source & ~KEEPS_CONTENTS;
    }
    return 0;
}

ENTRY __sancc_unset_loaded(word address, unsigned size, unsigned key) {
    word first = first_unset(address, size);
    if (first == size || (define_overwritten(address, size) && (first = first_unset(address, size)) == size)) return;
    note_event(key, *origin_of(address + first));
}

ENTRY __sancc_unset_stored(word address, unsigned size, unsigned key, struct variable *variable) {
    settle(address, size, origin_of_value(key, variable));
}

// The value goes to another function, as an argument or a result.
ENTRY __sancc_unset_passed(unsigned key, struct variable *variable) {
    if (variable) note_event(key, origin_of_variable(variable));
}

ENTRY __sancc_unset_local(word address, word size, struct variable *variable) {
    make_unset(address, size, origin_of_variable(variable));
}

static void print_origin(origin source) {
    const struct record *record = record_of(source);
    if (record->kind == record_variable) {
        add("  Uninitialized value was created by an allocation of '"), add((const char *)&record->words[1]);
        add("' in the stack frame");
        if (record->words[0]) add(", declared on line "), add_number(record->words[0], 10);
        end_line(), end_line();
    } else {
        add(record->kind == record_block ? "  Uninitialized value was created by a heap allocation" : "  Memory was marked as uninitialized");
        end_line(), print_stack(record->words, record->length);
    }
}

static void fail_at_exit(void *none) { fflush(0), die(); }

__attribute__((noinline)) static void report_use(word pc, origin source, _Bool recovers) {
    if (recovers && !is_first_at(pc)) return;
    start_report("WARNING: MemorySanitizer: use-of-uninitialized-value"), end_line();
    print_stack_from(pc);
    if (source & ~KEEPS_CONTENTS) print_origin(source);
    // As with MSan, a program that goes on still fails in the end.
    static _Bool is_to_fail;
    if (recovers && !is_to_fail) is_to_fail = 1, __cxa_atexit(fail_at_exit, 0, 0);
    end_report("MemorySanitizer", "use-of-uninitialized-value", pc, recovers);
}

void __sancc_unset_used(unsigned key, struct variable *variable) { report_use(CALLER, origin_of_value(key, variable), 0); }
void __sancc_unset_used_and_go_on(unsigned key, struct variable *variable) { report_use(CALLER, origin_of_value(key, variable), 1); }

// The offset of the first byte that is really unset, or else the size. What lies in and past a redzone is ASan's to report.
INLINE word find_unset(word address, word size) {
    word searched = is_programs(address) ? least(size, 1 << 26) : 0;
    for (word first = 0; (first += first_unset(address + first, searched - first)) < searched;) {
        if (__asan_region_is_poisoned(address, first + 1)) break;
        if (verify(address + first, 1)) return first;
    }
    return size;
}

// The C library is to look at each of these bytes.
ENTRY __sancc_unset_inspect(word address, word size, int recovers) {
    word first = find_unset(address, size);
    if (first < size) report_use(CALLER, *origin_of(address + first), recovers);
}

// It passes them on. Only the first is sure to be no padding, and of that only some bit.
ENTRY __sancc_unset_send(word address, word size, int recovers) {
    if (size && find_unset(address, 1) == 0 && *shadow_of(address) == 0xff) report_use(CALLER, *origin_of(address), recovers);
}

// It is to look at them up to the first difference.
ENTRY __sancc_unset_compare(word left, word right, word size, int recovers) {
    word in_left = find_unset(left, size), first = least(in_left, find_unset(right, size));
    if (first == size || __asan_region_is_poisoned(left, first) || __asan_region_is_poisoned(right, first)) return;
    for (word offset = 0; offset < first; offset++)
        if (((byte *)left)[offset] != ((byte *)right)[offset]) return;
    report_use(CALLER, *origin_of((first == in_left ? left : right) + first), recovers);
}
