// Attributes that refuse calls or uses, and those whose promise sancc cannot keep.
// test: diagnostics
// flags: -std=gnu23
#define TAIL __attribute__((musttail))

void fills(char *const place __attribute__((pass_object_size(0))), unsigned long count)
    __attribute__((diagnose_if(__builtin_object_size(place, 0) < count, "too long", "warning")))
    __attribute__((diagnose_if(count == 0, "is empty", "error")));
void positive(int number) __attribute__((enable_if(number > 0, "only positive")));
void changes(char *place __attribute__((pass_object_size(0)))) {} // error: must be a constant pointer
void no_pointer(int number __attribute__((pass_object_size(0)))); // error: needs a pointer
int gone(void) __attribute__((unavailable("use another")));
enum { OLD __attribute__((deprecated("renamed"))), REMOVED __attribute__((unavailable)) };
struct record { int old __attribute__((deprecated)); };

void uses(char *unknown, unsigned long count, struct record *record) {
    char small[4];
    fills(small, 4), fills(unknown, 5), fills(small, count), positive(1);
    fills(small, 5); // warning: too long
    fills(small, 0); // error: is empty
    positive(count); // error: only positive
    (void)fills; // error: cannot take the address
    gone(); // error: 'gone' is unavailable: use another
    count = OLD; // warning: 'OLD' is deprecated: renamed
    count = REMOVED; // error: 'REMOVED' is unavailable
    record->old = 0; // warning: 'old' is deprecated
}

int same(int), variadic(int, ...);
long wider(int);
void release(int *);

int tails(int choice) {
    if (choice == 1) TAIL return same(choice) + 1; // error: only to the 'return' of a function call
    if (choice == 2) TAIL same(choice); // error: only to the 'return' of a function call
    if (choice == 3) TAIL return variadic(choice); // error: variadic
    if (choice == 4) TAIL return wider(choice); // error: must have the types
    int held __attribute__((cleanup(release))) = 0;
    TAIL return same(held); // error: needs cleaning up
}

__attribute__((target("avx2,sparkle"))) void odd(void); // warning: unknown target 'sparkle'
__attribute__((target_clones("avx2"))) void lone(void); // error: needs a 'default'
__attribute__((target_clones("sparkle", "default"))) void odder(void); // error: does not support the target 'sparkle'
__attribute__((patchable_function_entry(1, 2))) void patched(void); // error: invalid argument
__attribute__((zero_call_used_regs("most"))) void wipes(void); // error: invalid argument

struct [[packed]] unprefixed { char tag; int value; }; // warning: unknown attribute 'packed'
struct [[clang::packed]] other_vendor { char tag; int value; }; // warning: unknown attribute 'packed'
typedef int [[vector_size(16)]] scalar; // warning: unknown attribute 'vector_size'
struct [[gnu::packed]] prefixed { char tag; int value; };
struct __attribute__((packed)) early;
struct early { char tag; int value; };
static_assert(sizeof(struct unprefixed) == 8 && sizeof(struct other_vendor) == 8 && sizeof(scalar) == 4);
static_assert(sizeof(struct prefixed) == 5 && sizeof(struct early) == 5);
static_assert(__has_c_attribute(gnu::packed) && !__has_c_attribute(clang::packed) && !__has_c_attribute(packed));
static_assert(__has_attribute(musttail) && !__has_attribute(nodiscard) && !__has_attribute(regcall));

typedef int removed_type __attribute__((unavailable)), old_type __attribute__((deprecated("too small")));
struct __attribute__((deprecated)) old_record { struct old_record *next; old_type value; };
enum old_choice { ONLY } __attribute__((deprecated));
removed_type first_user; // error: 'removed_type' is unavailable
old_type second_user(struct old_record *); // warning: 'old_type' is deprecated: too small // warning: 'old_record' is deprecated
int third_user = sizeof(enum old_choice); // warning: 'old_choice' is deprecated
old_type old_user(struct old_record *) __attribute__((deprecated));
__attribute__((deprecated)) old_type old_definition(void) { return (old_type)0; }
struct half_old { old_type value __attribute__((deprecated)); };
