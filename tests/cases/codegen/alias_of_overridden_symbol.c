// An alias means its own file's definition, though another file's prevails under the name that it stands for.
// test: run
// unit: -DOVERRIDING=0
// unit: -DOVERRIDING=1
#if OVERRIDING
int function(void) { return 2; }
int variable = 2;
_Thread_local int own_to_thread = 2;
#else
__attribute__((weak)) int function(void) { return 1; }
__attribute__((weak)) int variable = 1;
__attribute__((weak)) _Thread_local int own_to_thread = 1;
static int local_function(void) __attribute__((alias("function")));
static int local_variable __attribute__((alias("variable")));
static _Thread_local int local_to_thread __attribute__((alias("own_to_thread")));
int *volatile address = &local_variable;

int main(void) {
    if (function() != 2 || variable != 2 || own_to_thread != 2) return 1;
    return local_function() != 1 || local_variable != 1 || *address != 1 || local_to_thread != 1;
}
#endif
