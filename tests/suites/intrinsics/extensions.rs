//! What the flags for extensions do: macros, the calling convention, encodings, and checks of masked accesses.

use sancc_tests::{CLANG, Checked, Sandbox, is_full_run};

/// A pattern for the macros of the extensions that sancc lacks.
const ABSENT: &str = "AMX|BF16|FP16|VP2|AVXIFMA|NECONVERT|VNNIINT|CMPCC|ENQCMD|HRESET|KL__|LWP|PCONFIG|PREFETCHI|RDPRU|SGX|TBM|\
    UINTR|USERMSR|SHA512|__SM[34]|FMA4|XOP|AVX10";

#[test]
fn processors_and_flags_define_clangs_macros() -> Checked {
    let all = if is_full_run() {
        format!(
            "$({CLANG} -march=none -c -xc /dev/null 2>&1 | sed -n 's/.*values are: //p' | sed 's/^/-march=/; s/, / -march=/g' || :) \
            $($CC --help | grep -oE ' -m[a-z0-9.]+\\b' | grep -E 'avx|xsave|vaes|vpcl|gfni|fma|f16c|sse|pku|rtm' | grep -v fpmath)"
        )
    } else {
        "-march=x86-64-v3 -march=x86-64-v4 -march=znver4 -march=sapphirerapids -mavx -mvaes -mavx512vbmi2".to_owned()
    };
    let script = format!(
        "macros() {{ $1 ${{2//,/ }} -dM -E -xc /dev/null | grep -E '__[A-Z][A-Z0-9_]*__ 1$|__tune_' | grep -vE '{ABSENT}' | sort; }}
        macros $CC -O0 > ours; macros {CLANG} -O0 > theirs
        for flags in {all} -march=native -march=haswell,-mno-avx -mavx,-mno-sse,-msse4.2 -mavx512vl,-mno-evex512 -mavx2,-mno-xsave,-mno-popcnt; do
            macros $CC $flags | comm -13 ours - | sed '/__tune/d; s/^/'$flags' /' > found
            macros {CLANG} $flags | comm -13 theirs - | sed '/__tune/d; s/^/'$flags' /' | diff - found
        done"
    );
    Sandbox::default().expect(&script, "")
}

/// Where the two disagree, gcc has what the processor manuals say.
#[test]
fn cpuid_h_has_the_numbers_of_gcc_and_clang() -> Checked {
    let script = format!(
        r#"names() {{ echo '#include <cpuid.h>' | $1 -dM -E - | awk '$2 ~ /^(bit|signature)_/ {{ print $2 }}' | sort; }}
        values() {{ {{ echo '#include <cpuid.h>'; sed 's/.*/unsigned of_& = &;/' names; }} | $1 -c -xc - -o a.o; nm -n a.o | cut -c20-; objdump -sj .data a.o; }}
        for judge in gcc {CLANG}; do
            names $judge | comm -23 - seen > names; cp names seen; test -s names
            values $CC > found; values "$judge -fno-common" | diff - found
        done"#
    );
    Sandbox::with_files(&[("seen", "")]).expect(&script, "")
}

#[test]
fn cpu_is_reads_what_clang_reads() -> Checked {
    let source = r#"unsigned __cpu_model[4];
        #define SHOW(name) for (int n = 0; n < 120; n++) { __builtin_memset(__cpu_model, 0, 16); __cpu_model[n / 40] = n % 40 + 1; \
            __asm__ volatile("" ::: "memory"); if (__builtin_cpu_is(name)) __builtin_printf("%s %d\n", name, n); }
        int main(void) { SHOW("amd") SHOW("atom") SHOW("slm") SHOW("amdfam17h") SHOW("amdfam1a") SHOW("nehalem") SHOW("haswell")
            SHOW("skylake-avx512") SHOW("emeraldrapids") SHOW("gracemont") SHOW("znver4") SHOW("znver5") SHOW("pantherlake") }"#;
    let script = format!("{CLANG} a.c; ./a.out > expected; $CC a.c; ./a.out | diff expected -; wc -l < expected");
    Sandbox::with_files(&[("a.c", source)]).expect(&script, "13\n")
}

#[test]
fn assembly_text_means_the_same_to_gnu_as() -> Checked {
    let source = "#include <immintrin.h>
        __attribute__((target(\"avxvnni\"))) __m256i dot(__m256i a) { return _mm256_dpbusd_avx_epi32(a, a, a); }
        __attribute__((target(\"avx512bw\"))) int never(__m512i a, __m512i b) { return _mm512_cmp_epi16_mask(a, b, 3); }";
    let script = "code() { objdump -d a.o | grep -E 'vpdp|vpcmp'; }
        $CC -O2 -c a.c; code > direct; $CC -O2 -S a.c; gcc -c a.s; code | diff direct -; $CC -c a.s; code | diff direct -; wc -l < direct";
    Sandbox::with_files(&[("a.c", source)]).expect(script, "2\n")
}

#[test]
fn wide_vectors_travel_as_gcc_passes_them() -> Checked {
    let source = "typedef int V __attribute__((vector_size(SIZE)));
        typedef float Low __attribute__((vector_size(16)));
        typedef struct { V v[1]; } Wrapped;
        typedef union { V v; Low low; double first; } Overlaid;
        typedef union { V v; long first; } Mixed;
        typedef struct { V v[2]; } Pair;
        V many(V a, double x, Wrapped b, Overlaid c, Mixed d, Pair e, V f, V g, V h, V i, V j, char k, V l, ...);
        Overlaid back(V a);
        #ifdef CALLEE
        V many(V a, double x, Wrapped b, Overlaid c, Mixed d, Pair e, V f, V g, V h, V i, V j, char k, V l, ...) {
            __builtin_va_list list;
            __builtin_va_start(list, l);
            V all[] = {a, b.v[0], c.v, d.v, e.v[0], e.v[1], f, g, h, i, j, l, __builtin_va_arg(list, V)}, sum = {};
            for (int n = 0; n < 13; n++) sum += all[n] * (n + 1);
            return sum + (int)(x + k + __builtin_va_arg(list, double));
        }
        Overlaid back(V a) { return (Overlaid){a + 1}; }
        #else
        int main(void) {
            V v[13];
            for (int n = 0; n < 13 * SIZE / 4; n++) v[n % 13][n / 13] = n % 13 + 1;
            V sum = many(v[0], 1, (Wrapped){v[1]}, (Overlaid){v[2]}, (Mixed){v[3]}, (Pair){v[4], v[5]}, v[6], v[7], v[8], v[9],
                v[10], 2, v[11], v[12], 3.0);
            return back(sum).v[SIZE / 4 - 1] != 826;
        }
        #endif";
    let script =
        "for flags in '-DSIZE=32 -march=native' '-DSIZE=64 -march=native' '-DSIZE=64 -march=native -mno-avx512f'; do
            gcc -w -Wno-psabi $flags -c a.c -o caller.o; gcc -w -Wno-psabi $flags -DCALLEE -c a.c -o callee.o
            $CC -w -O2 $flags a.c callee.o; ./a.out; $CC -w $flags -DCALLEE a.c caller.o; ./a.out
        done";
    Sandbox::with_files(&[("a.c", source)]).expect(script, "")
}

#[test]
fn avx_code_has_no_old_encodings_and_clears_the_upper_halves() -> Checked {
    let source = "#include <immintrin.h>
        void other(), takes(__m256);
        struct big { long a[6]; };
        double mixed(struct big *to, struct big *from, float f, long n, ...) { *to = *from; other(f); return n > 3 ? -f : __builtin_sqrt(n); }
        __m128i older(__m128i a, __m128i b) { return _mm_blendv_epi8(_mm_aesenc_si128(a, b), b, _mm_slli_epi16(a, 3)); }
        void clears(__m256 *p) { *p += *p; other(); other(); }
        __m256 keeps(__m256 a) { takes(a); return a; }";
    let script = "$CC -O2 -mavx -c a.c; objdump -d --no-show-raw-insn --no-addresses a.o > text
        grep '%[xy]mm' text | matches -vP '^\\tv'
        grep -oE '^<[a-z]+>|vzeroupper' text | xargs";
    Sandbox::with_files(&[("a.c", source)]).expect(script, "<mixed> <older> <clears> vzeroupper <keeps>\n")
}

#[test]
fn a_shift_by_what_inlining_makes_constant_has_the_count_in_it() -> Checked {
    let source = "#include <immintrin.h>
        static __m256i by(__m256i a, int count) { return _mm256_slli_epi32(a, count); }
        __m256i seven(__m256i a) { return by(a, 7); }";
    Sandbox::with_files(&[("a.c", source)]).expect("$CC -O2 -mavx2 -S a.c; grep -c 'vpslld.*\\$7' a.s", "1\n")
}

/// Each access has lanes past the end of a block. With `bad` one of them is chosen.
#[test]
fn the_sanitizers_check_only_the_chosen_lanes() -> Checked {
    let source = "#include <immintrin.h>
        #include <sanitizer/asan_interface.h>
        #include <stdlib.h>
        int main(int count, char **arguments) {
            int *block = calloc(5, 4), bad = count > 2;
            __m256i lanes = _mm256_setr_epi32(-1, -1, 0, -1, -1, 0, -bad, 0), indices = _mm256_setr_epi32(4, 3, 99, 1, 0, -7, 5, 6);
            switch (atoi(arguments[1])) {
            case 1: _mm256_maskload_epi32(block, lanes); break;
            case 2: _mm256_maskstore_epi32(block, lanes, lanes); break;
            case 3: _mm256_mask_i32gather_epi32(lanes, block, indices, lanes, 4); break;
            #ifdef __AVX512BW__
            case 4: _mm512_maskz_loadu_epi8(0xfffff | bad << 20, block); break;
            case 5: _mm512_mask_compressstoreu_epi32(block, 0x8851 | bad << 1, _mm512_setzero_si512()); break;
            case 6: _mm256_mask_i32scatter_epi32(block, 0x1b | bad << 6, indices, lanes, 4); break;
            case 7: _mm512_mask_cvtsepi64_storeu_epi32(block, 0x1f | bad << 5, _mm512_setzero_si512()); break;
            #endif
            // A redzone lies wholly within the access.
            case 0: {
                static char pool[64];
                __asan_poison_memory_region(pool + 16, 8 * bad);
                _mm256_loadu_si256((void *)pool);
            }
            }
            free(block);
        }";
    let count = if is_x86_feature_detected!("avx512bw") { 7 } else { 3 };
    let script = format!(
        "for level in -O0 -O2; do
            $CC $level -march=native -fsanitize=address a.c
            for access in $(seq 0 {count}); do
                ./a.out $access
                ASAN_OPTIONS=symbolize=0 fails ./a.out $access bad 2> said
                grep -qE 'is located [04] bytes (after|to the right of) 20-byte region|variable .*pool' said
            done
        done"
    );
    Sandbox::with_files(&[("a.c", source)]).expect(&script, "")
}

#[test]
fn the_system_intrinsics_are_the_instructions_that_gcc_chooses() -> Checked {
    let calls = "n+=_rdpid_u32() _readfsbase_u32() _readgsbase_u64() _writefsbase_u64(n) _writegsbase_u32(n) _ptwrite32(n) _ptwrite64(n) \
        _wbinvd() _wbnoinvd() _cldemote(p) _serialize() _xsusldtrk() _xresldtrk() _xbegin() _xend() _xabort(3) _xtest() _umonitor(p) \
        _umwait(n,n) _tpause(n,n) _movdir64b(p,p) _directstoreu_u32(p,n) _directstoreu_u64(p+1,n) _saveprevssp() _rstorssp(p) \
        _setssbsy() _clrssbsy(p) _inc_ssp(n) _get_ssp() _wrssd(n,p) _wrssq(n,p) _wrussd(n,p) _wrussq(n,p) _xsaveopt(p,n) \
        _xsaveopt64(p,n) _xsavec(p,n) _xsavec64(p,n) _xsaves(p,n) _xsaves64(p,n) _xrstors(p,n) _xrstors64(p,n) _mm_clflushopt(p) \
        _mm_clwb(p) _mm_clzero(p) _mm_monitorx(p,n,n) _mm_mwaitx(n,n,n) _rdpkru_u32() _wrpkru(n) \
        *p=_mm_extract_si64(p[0],p[1]) *p=_mm_insert_si64(p[0],p[1]) *p=_mm_gf2p8mul_epi8(p[0],p[1])";
    let body: String = calls.split_whitespace().map(|call| format!("{call};\n")).collect();
    let source = format!("#include <x86intrin.h>\nvoid f(__m128i *p, long n) {{ {body} }}");
    let flags = "rdpid fsgsbase ptwrite wbnoinvd cldemote serialize tsxldtrk rtm waitpkg movdir64b movdiri shstk xsaveopt xsavec \
        xsaves clflushopt clwb clzero mwaitx pku sse4a gfni";
    let flags: String = flags.split_whitespace().map(|name| format!(" -m{name}")).collect();
    let script = format!(
        "chosen() {{
            $1 -w -O1 {flags} -c $2 -o a.o
            objdump -d --no-show-raw-insn --no-addresses a.o | grep -oP '^\\t\\K\\w+' | grep -vE '^(mov([a-z]{{0,3}}|ups)|push|pop|xor|sh.|sar|ret|set.*|nop.*|add|sub|jmp|lea|or|xchg)$'
        }}
        chosen gcc a.c > expected; chosen $CC a.c | diff expected -
        $CC {flags} -O1 -S -emit-llvm a.c; chosen {CLANG} a.ll | diff expected -"
    );
    Sandbox::with_files(&[("a.c", &source)]).expect(&script, "")
}
