// What C23 adds.
// test: run
// flags: -std=c23
#include <float.h>
#include <limits.h>
#include "check.h"
#include <stdarg.h>
#include <stdckdint.h>
#include <stddef.h>

enum level : unsigned char { TOP = 255 };
constexpr int count = 1'000 / 0b1010;
static const char source[] = {
#embed __FILE__ limit(4) suffix(, 0)
};

[[nodiscard]] static int first(...) {
    va_list list;
    va_start(list);
    int value = va_arg(list, int);
    va_end(list);
    return value;
}

int main() {
    static_assert(sizeof(enum level) == 1 && alignof(bool) == 1);
    auto inferred = 1.0f;
    typeof_unqual(const int) array[count] = {};
    [[maybe_unused]] nullptr_t nothing = nullptr;
    int *pointer = nullptr;
    CHECK(HAS_TYPE(inferred, float) && sizeof array == 400 && !array[99] && pointer == nothing && first(8) == 8);
    CHECK(sizeof source == 5 && source[3] == 'W' && HAS_TYPE(TOP, unsigned char) && HAS_TYPE(true, bool));
    volatile unsigned _BitInt(5) five = 31;
    volatile _BitInt(100) hundred = -3wb;
    CHECK((unsigned _BitInt(5))(five + 1uwb) == 0 && HAS_TYPE(five + five, unsigned _BitInt(5)) && hundred * hundred == 9);
    CHECK((_BitInt(4))five == -1 && ckd_add(&array[0], 2'147'483'647, 1));
end:
}

static_assert(BOOL_WIDTH >= 1 && BITINT_MAXWIDTH >= 64 && FLT_NORM_MAX > 0);
int only_zero(int number) { return number ? (unreachable(), 1) : 0; }
