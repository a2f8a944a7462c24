// A pointer to a member leads back to its struct, and a trailing array reaches to the end of its block.
// test: run
// flags: -fsanitize=thorough -fno-sanitize-recover=all
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#define HOLDER(pointer, type, member) ((type *)((char *)(pointer) - offsetof(type, member)))
struct hook { struct hook *next; };
struct task { long id; char title[8]; struct hook hooks[2]; long weight; };
struct note { int length; char text[4]; };
struct filed { long id; struct note note; };
union word { char bytes[2]; long whole; };

static long id_of(char *title) { return HOLDER(title, struct task, title)->id; }
static long weight_of(void *hook) { struct task *task = (void *)((char *)hook - offsetof(struct task, hooks[1])); return task->weight; }

int main(int argc, char **argv) {
    struct task task = {1, "a", {{0}}, 2};
    struct filed *filed = malloc(sizeof *filed + 30);
    strcpy(filed->note.text, "far longer than four bytes");
    struct { union word word; int after; } outer = {{.whole = 0}, 0};
    char *text = filed->note.text, *byte = outer.word.bytes;
    int total = id_of(task.title) + weight_of(&task.hooks[argc]) + (text[20 + argc] == 'b') + byte[6 + argc];
    free(filed);
    return total != 4;
}
