AC_INIT([app], [1])
AM_INIT_AUTOMAKE([foreign])
AC_PROG_CC
LT_INIT
AC_CHECK_FUNCS([memmem no_such_function])
AC_CHECK_HEADERS([stdatomic.h no_such_header.h])
AC_CHECK_SIZEOF([long])
AC_CONFIG_HEADERS([config.h])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
