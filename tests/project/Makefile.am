noinst_LTLIBRARIES = libsum.la
libsum_la_SOURCES = sum.c
lib_LTLIBRARIES = libscale.la
libscale_la_SOURCES = scale.c
bin_PROGRAMS = app
app_SOURCES = main.c
app_LDADD = libsum.la libscale.la
