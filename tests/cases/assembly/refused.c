// What a constraint or a modifier cannot mean is refused at its line.
// test: diagnostics
typedef float Floats __attribute__((vector_size(16)));
struct Odd { char bytes[3]; };
struct Bits { int field : 3; };
int global;

void f(int i, long l, __int128 wide, double d, long double e, Floats v, struct Odd odd, struct Bits bits) {
    __asm__("" : : "I"(32));                   // error: not supported for the value 32
    __asm__("" : : "s"(5));                    // error: not supported for the value 5
    __asm__("" : : "n"(&global));              // error: not supported for an address
    __asm__("" : : "G"(2.0));                  // error: not supported for an operand of type 'double'
    __asm__("" : : "y"(e));                    // error: not supported for an operand of type 'long double'
    __asm__("" : : "rz"(i));                   // error: 'z' is not known
    __asm__("" : : "a"(wide));                 // error: not supported for an operand of type
    __asm__("" : : "r"(v));                    // error: not supported for an operand of type
    __asm__("" : : "r"(odd));                  // error: not supported for an operand of type
    __asm__("" : : "x"(e));                    // error: not supported for an operand of type
    __asm__("" : : "t"(i));                    // error: not supported for an operand of type
    __asm__("" : : "m"(bits.field));           // error: a bit-field cannot be a memory operand
    __asm__("" : "=f"(e));                     // error: not supported for an operand of type
    __asm__("" : "=u"(e));                     // error: must fill the top of the stack
    __asm__("" : : "u"(e));                    // error: must fill the top of the stack
    __asm__("" : "=i"(i));                     // error: not supported for an operand of type
    __asm__("" : "r"(i));                      // error: an output needs '=' or '+'
    __asm__("" : : "+r"(i));                   // error: an input cannot have
    __asm__("" : "=r"(i) : "1"(i));            // error: matches no output
    __asm__("" : "=m"(i) : "0"(global));       // error: matches no output
    __asm__("" : "=r"(i) : "[other]"(i));      // error: no output has that name
    __asm__("" : "=r,m"(i) : "r"(i));          // error: differ in their number of alternatives
    __asm__("" : "=@ccq"(i));                  // error: '@ccq' is not known
    __asm__("" : "=@ccz"(d));                  // error: not supported for an operand of type
    __asm__("" : "+@ccz"(i));                  // error: not supported for an operand of type
    __asm__("%0" : "=@ccz"(i));                // error: a flag output cannot be named
    __asm__("" : "=a"(i) : : "eax");           // error: also a clobber or another operand's
    __asm__("" : "=a"(i), "=a"(l));            // error: also a clobber or another operand's
    __asm__("" : : "a"(i), "a"(l));            // error: also a clobber or another operand's
    __asm__("" : "+A"(wide) : "d"(l));         // error: also a clobber or another operand's
    __asm__("%h0" : : "S"(i));                 // error: printed with '%h'
    __asm__("%c0" : : "r"(i));                 // error: printed with '%c'
    __asm__("%H0" : : "r"(i));                 // error: printed with '%H'
    __asm__("%a0" : : "m"(i));                 // error: printed with '%a'
    __asm__("%t0" : : "r"(i));                 // error: printed with '%t'
    __asm__("%z0" : : "i"(1));                 // error: printed with '%z'
    __asm__("%J0" : : "r"(i));                 // error: printed with '%J'
    __asm__("%z0" : : "m"(odd));               // error: no instruction suffix stands for 3 bytes
    __asm__("%1" : : "r"(i));                  // error: invalid operand number
    __asm__("{a{b}}" : : "r"(i));              // error: nested dialect alternatives
    __asm__("" : : "X"((void)0));              // error: not supported for an operand of type 'void'
    register long odd_one __asm__("r16") = l;
    __asm__("" : : "r"(odd_one));              // error: register 'r16' is unknown
    __asm__("" : : : "rrax");                  // error: unknown register name
    __asm__("" : : : "20");                    // error: unknown register name
}
