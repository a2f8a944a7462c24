//! The cache's folder: naming it, sharing it, pruning it, and finding anything at all in it.

use crate::compare::both_ways_succeed;
use crate::program::Program;
use sancc_tests::{Checked, Random, Sandbox, seeds};

fn sandbox() -> Sandbox {
    let sandbox =
        Sandbox::with_files(&[("b.c", "int b(int x) { return x + 1; }"), ("c.c", "int c(void) { return 2; }")]);
    Program::new(1).write(&sandbox);
    sandbox
}

#[test]
fn the_flag_outranks_the_variable_and_an_empty_name_means_none() -> Checked {
    let script = "SANCC_CACHE_DIR= $CC -c b.c; SANCC_CACHE_DIR=no $CC -c b.c -fcache-dir=
        SANCC_CACHE_DIR=no $CC -c b.c -fcache-dir=flag/deep; SANCC_CACHE_DIR=variable $CC -c b.c
        find . -name 'sancc-functions-*' -printf '%h\\n' | sort; ls -d */";
    sandbox().expect(script, "./flag/deep\n./variable\nflag/\nvariable/\n")
}

#[test]
fn a_bad_folder_or_policy_is_an_error() -> Checked {
    let sandbox = sandbox();
    sandbox.shell("$CC -c b.c -fcache-dir=c.c/cache").refused("cannot make 'c.c/cache'")?;
    sandbox.shell("$CC -c b.c -fcache-policy=size=1").refused("unsupported cache policy 'size=1'")?;
    sandbox.shell("SANCC_CACHE_POLICY=prune_after=x $CC -c b.c -fcache-dir=d").refused("SANCC_CACHE_POLICY").map(drop)
}

#[test]
fn damage_is_a_miss_and_is_mended() -> Checked {
    let sandbox = sandbox();
    let build = || both_ways_succeed(&sandbox, "-O2 -g -c a.c", "a.o");
    build()?;
    let large = sandbox.shell("ls cache/*").succeeded()?.stdout.trim().to_owned();
    let sound = sandbox.read(&large)?;
    for seed in seeds(10, 200) {
        let (mut random, mut bytes) = (Random(seed), sound.clone());
        let (place, end) = (random.below(bytes.len()), bytes.len());
        match seed % 5 {
            0 => bytes[place] ^= 1 << random.below(8),
            1 => bytes[end - 1 - random.below(48)] ^= 1 << random.below(8),
            2 => bytes.truncate(place),
            3 => bytes[place..].fill(random.pick(&[0, 0xff])),
            _ => bytes.insert(place, 0),
        }
        sandbox.shell("rm cache/*").succeeded()?;
        sandbox.write(&large, bytes);
        let (damaged, mended) = (build()?, build()?);
        assert!(damaged.missed > mended.missed, "seed {seed}: {damaged:?}, and then {mended:?}");
        assert!(seed % 5 > 0 || damaged.missed == mended.missed + 1 || place > end * 9 / 10, "seed {seed}");
    }
    Ok(())
}

#[test]
fn whatever_else_has_a_packs_name_is_a_miss() -> Checked {
    let script = "build() { $CC -O2 -c b.c -fcache-dir=cache -v 2>&1 | matches -c ' 1 of 1'; cmp b.o plain.o; }
        $CC -O2 -c b.c -o plain.o; build; pack=$(echo cache/*); build
        $CC -O1 -c b.c -fcache-dir=other; cp other/* $pack; build
        cp plain.o $pack; build; : > $pack; build
        rm $pack; mkfifo $pack; build; rm $pack; ln -s ../c.c $pack; build; rm $pack; mkdir $pack; build; cat c.c";
    sandbox().expect(script, "3\n0\n3\n3\n3\n3\n3\n3\nint c(void) { return 2; }\n")
}

#[test]
fn another_build_of_the_compiler_shares_nothing() -> Checked {
    let script = "build() { $1 -O2 -c b.c -fcache-dir=cache -v 2>&1 | matches -c ' 1 of 1'; }
        build $CC; pack=$(echo cache/*); cp $CC copy; build ./copy
        objcopy --dump-section .note.gnu.build-id=note $CC /dev/null; head -c -4 note > other; printf 1234 >> other
        objcopy --update-section .note.gnu.build-id=other $CC copy; build ./copy
        for file in cache/*; do [ $file = $pack ] || cp $pack $file; done; build ./copy";
    sandbox().expect(script, "3\n0\n3\n3\n")
}

#[test]
fn a_compiler_that_the_loader_was_asked_to_run_is_still_itself() -> Checked {
    let script = "$CC -O2 -c b.c -fcache-dir=cache
        /lib64/ld-linux-x86-64.so.2 $CC -O2 -c b.c -fcache-dir=cache -v 2>&1 | grep -c ' 0 of 1'";
    sandbox().expect(script, "3\n")
}

#[test]
fn a_pack_that_cannot_be_written_costs_nothing_else() -> Checked {
    let script = "$CC -O2 -w -c a.c -o plain.o; (ulimit -f $(($(stat -c %s plain.o) / 1024 + 1)); $CC -O2 -w -c a.c -fcache-dir=cache)
        cmp a.o plain.o; ls cache";
    sandbox().expect(script, "")
}

#[test]
fn concurrent_builds_share_it() -> Checked {
    let script = "for n in 0 1 2; do $CC -O2 -g -w -c a.c -DLIMIT2=$n -Dglobal0=g$n -o plain$n.o; done
        for job in 0 1 2 3 4 5; do
            for round in 0 1 2; do n=$(((job + round) % 3))
                $CC -O2 -g -w -c a.c -DLIMIT2=$n -Dglobal0=g$n -o $job.o -fcache-dir=cache -fcache-policy=prune_interval=0s
                cmp $job.o plain$n.o; echo same
            done &
        done | wc -l; ls -A cache | matches -vc sancc-functions-";
    sandbox().expect(script, "18\n0\n")
}

#[test]
fn it_is_pruned_by_age_count_and_size_at_intervals() -> Checked {
    let script = "export SANCC_CACHE_DIR=cache; count() { ls cache | matches -c 'sancc-functions-[0-9a-f]'; }
        $CC -c a.c b.c c.c; echo mine > cache/sancc-functions-notes; touch -d '8 days ago' cache/*
        $CC -c b.c; count
        touch -d '1 hour ago' cache/.sancc-*; $CC -c b.c; count
        $CC -c a.c c.c; SANCC_CACHE_POLICY=prune_interval=0s:cache_size_files=2 $CC -c b.c; count
        $CC -c b.c -v 2>&1 | grep -c 'encoded 0 of 1'
        $CC -c b.c -fcache-policy=prune_interval=0s:cache_size_bytes=1; count; cat cache/sancc-functions-notes";
    sandbox().expect(script, "3\n1\n2\n1\n0\nmine\n")
}

#[test]
fn a_files_packs_do_not_grow_without_end() -> Checked {
    let script = "for n in $(seq 40); do echo \"int f$n(int x) { return x * $n; }\"; done > many.c
        build() { $CC -O2 -c many.c -fcache-dir=cache; }; build; first=$(cat cache/* | wc -c)
        for n in $(seq 12); do sed -i '1,16s/f/fg/' many.c; build; done
        echo $(($(cat cache/* | wc -c) < 3 * first))";
    sandbox().expect(script, "1\n")
}
