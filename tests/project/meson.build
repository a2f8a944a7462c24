project('app', 'c', default_options: ['warning_level=3', 'werror=true', 'c_std=c11'])

compiler = meson.get_compiler('c')
assert(compiler.has_argument('-Wshadow') and compiler.has_argument('-fwrapv'))
assert(not compiler.has_argument('-Wno-such-warning') and not compiler.has_argument('-fno-such-feature'))
assert(compiler.has_function('memmem') and not compiler.has_function('no_such_function'))
assert(compiler.has_function_attribute('cold') and compiler.sizeof('long') == 8)

libraries = [static_library('sum', 'sum.c', c_pch: 'pch/sum_pch.h'), shared_library('scale', 'scale.c')]
executable('app', 'main.c', link_with: libraries)
