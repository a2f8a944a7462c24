//! The processors that `-march=` and the `target` attribute can name.

use crate::Features;

/// A processor's names; the name in its macros; and its features, of which the first may be an earlier processor's.
const PROCESSORS: &str = "\
x86-64 : k8 :
k8 athlon64 athlon-fx opteron : k8 : prfchw
k8-sse3 athlon64-sse3 opteron-sse3 : k8 : k8 sse3
nocona : nocona : sse3 cx16
core2 : core2 : nocona ssse3 sahf
penryn : core2 : core2 sse4.1
x86-64-v2 : : penryn sse4.2
x86-64-v3 : : x86-64-v2 lzcnt bmi bmi2 movbe avx2 fma f16c
x86-64-v4 : : x86-64-v3 avx512vl avx512bw avx512dq avx512cd
nehalem corei7 : corei7 : x86-64-v2
westmere : corei7 : nehalem pclmul
sandybridge corei7-avx : corei7 : westmere avx xsaveopt
ivybridge core-avx-i : corei7 : sandybridge rdrnd f16c fsgsbase
haswell core-avx2 : corei7 : x86-64-v3 pclmul rdrnd fsgsbase xsaveopt invpcid
broadwell : corei7 : haswell adx rdseed prfchw
skylake : corei7 : broadwell aes clflushopt xsavec xsaves
skylake-avx512 skx : corei7 : skylake avx512vl avx512bw avx512dq avx512cd clwb pku
cascadelake cooperlake : corei7 : skylake-avx512 avx512vnni
cannonlake : corei7 : skylake sha avx512vl avx512dq avx512cd avx512vbmi avx512ifma pku
icelake-client rocketlake : corei7 : cannonlake vaes vpclmulqdq gfni avx512vbmi2 avx512vnni avx512bitalg avx512vpopcntdq rdpid
icelake-server : corei7 : icelake-client clwb wbnoinvd
tigerlake : corei7 : icelake-client clwb movdiri movdir64b shstk
sapphirerapids emeraldrapids graniterapids graniterapids-d : corei7 : tigerlake avxvnni cldemote waitpkg serialize \
    tsxldtrk wbnoinvd ptwrite
alderlake raptorlake meteorlake arrowlake arrowlake-s lunarlake pantherlake gracemont sierraforest grandridge \
    clearwaterforest : corei7 : skylake sha avxvnni vaes vpclmulqdq gfni clwb cldemote rdpid pku waitpkg movdiri \
    movdir64b serialize ptwrite shstk
knl : knl : broadwell aes avx512cd
knm : : knl avx512vpopcntdq
bonnell atom : atom : core2 movbe
silvermont slm : slm : westmere rdrnd movbe prfchw
goldmont : goldmont : silvermont aes sha rdseed fsgsbase clflushopt xsaveopt xsavec xsaves
goldmont-plus : goldmont_plus : goldmont rdpid ptwrite
tremont : tremont : goldmont-plus gfni clwb
amdfam10 barcelona : amdfam10 : nocona popcnt lzcnt prfchw sahf sse4a
btver1 : btver1 : amdfam10 ssse3
bdver1 : bdver1 : westmere lzcnt aes prfchw avx sse4a
btver2 : btver2 : bdver1 bmi movbe f16c xsaveopt
bdver2 : bdver2 : bdver1 bmi fma f16c
bdver3 : bdver3 : bdver2 fsgsbase xsaveopt
bdver4 : bdver4 : bdver3 bmi2 rdrnd movbe avx2 mwaitx
znver1 : znver1 : bdver4 adx sha rdseed clflushopt clzero xsavec xsaves
znver2 : znver2 : znver1 clwb rdpid wbnoinvd
znver3 : znver3 : znver2 vaes vpclmulqdq pku invpcid
znver4 : znver4 : icelake-server sse4a clzero mwaitx shstk
znver5 : znver5 : znver4 avxvnni movdiri movdir64b";

/// Those of a processor's features that sancc has, and the name in its macros.
#[derive(Clone, Copy, Default)]
pub struct Processor {
    pub features: Features,
    pub family: Option<&'static str>,
}

impl Processor {
    pub fn named(name: &str) -> Option<Self> {
        let is_named = |line: &&str| line.split(' ').take_while(|word| *word != ":").any(|word| word == name);
        let mut columns = PROCESSORS.lines().find(is_named)?.split(':').skip(1).map(str::trim);
        let (family, words) = (columns.next()?, columns.next()?);
        let features_of = |word: &str| Features::named(word).or_else(|| Some(Self::named(word)?.features));
        let features: Features = words.split_whitespace().map(features_of).collect::<Option<_>>()?;
        Some(Self { features: features.with_implied(), family: Some(family) })
    }
}
