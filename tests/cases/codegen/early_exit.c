// A way out that needs no frame comes before the prologue.
// test: output
// flags: -O2 -S -o -
// CHECK-LABEL: grow:
// CHECK-NOT: push
// CHECK: cmp
// CHECK: push
struct list { long size, capacity; };
void enlarge(struct list *);
long grow(struct list *list, long more) {
    if (list->size < list->capacity) return 0;
    enlarge(list);
    return list->size += more;
}
