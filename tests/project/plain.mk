# With Debian's hardening flags.
CFLAGS = -g -O2 -Wall -Wextra -Werror -MMD -MP -ffile-prefix-map=$(CURDIR)=. -fstack-protector-strong \
    -fstack-clash-protection -fcf-protection -Wformat -Werror=format-security -Wdate-time -D_FORTIFY_SOURCE=2

app: main.o libsum.a libscale.so
	$(CC) -Wl,-z,relro -Wl,-rpath,$(CURDIR) -o $@ $^

libsum.a: sum.o
	$(AR) rcs $@ $^

scale.o: CFLAGS += -fPIC
libscale.so: scale.o
	$(CC) -shared -o $@ $^

-include *.d
