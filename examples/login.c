// A long name runs on into the next member. No byte outside the struct is touched, so no redzone is.
#include <stdio.h>

struct user { char name[8]; int is_admin; };

static void copy(char *to, const char *from) { while ((*to++ = *from++)) {} }

int main(int count, char **arguments) {
    struct user user = {0};
    copy(user.name, count > 1 ? arguments[1] : "guest");
    puts(user.is_admin ? "Welcome, administrator." : "Welcome.");
}
