// test: diagnostics
register long in_rbx __asm__("rbx"); // error: only rsp and rbp
register int narrow __asm__("rsp"); // error: 64-bit integer
register long unnamed; // error: illegal storage class
register long stack __asm__("rsp");
long *address = &stack; // error: address of register variable

__seg_fs __seg_gs int both; // error: multiple address spaces
_Atomic __seg_gs int atomic; // error: not supported
__attribute__((address_space(1))) int numbered; // error: address space 1 is not supported
int *__attribute__((address_space(256))) late; // error: not supported here
struct holder { __seg_gs int member; }; // error: cannot have an address space

int *use(__seg_gs int *pointer) {
  __seg_gs int local; // error: cannot have an address space
  __atomic_fetch_add(pointer, 1, 0); // error: not supported for a pointer into an address space
  __asm__("" : : "m"(stack)); // error: address of register variable
  return pointer; // error: changes address space
}
