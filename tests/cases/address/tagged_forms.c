// Locals and globals get tags in the forms that the runtime expects. The kernel's has no globals and no constructor.
// test: output
// flags: -O2 -S -emit-llvm
// check: BOTH,USER -fsanitize=hwaddress
// check: BOTH,KERNEL -fsanitize=kernel-hwaddress
// check: ALIASING -fsanitize=hwaddress -fsanitize-hwaddress-experimental-aliasing

// USER-DAG: @table = dso_local alias [32 x i8], getelementptr (i8, ptr @table.hwasan, i64 {{[0-9]+}})
// USER-DAG: section "hwasan_globals"
// USER-DAG: section ".note.hwasan.globals"
// KERNEL: @table = dso_local global
// ALIASING: @table = dso_local global
int table[5] = {1};
void use(char *);

// BOTH-LABEL: @get(
// BOTH: shl i64 %{{.*}}, 57
// BOTH: call void @__hwasan_tag_memory(ptr %{{.*}}, i64 16)
// BOTH: call void @__hwasan_tag_memory(ptr %{{.*}}, i8 zeroext 4, i64 16)
// BOTH: call void @use(
// USER: call void @__hwasan_load4(
// KERNEL: call void @__hwasan_load4_noabort(
// BOTH: call void @__hwasan_tag_memory(ptr %{{.*}}, i64 32)
// ALIASING-NOT: call void @__hwasan_tag_memory
// ALIASING: call void @__hwasan_load4(
int get(int i) {
    char text[20];
    use(text);
    return table[i];
}

// USER: call void @__hwasan_init()
// KERNEL-NOT: __hwasan_init
