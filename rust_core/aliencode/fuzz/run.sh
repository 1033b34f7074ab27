#!/bin/sh
# Fuzzes the parser and the interpreter on one core. Usage: run.sh [SECONDS]
# Needs `cargo install cargo-fuzz`. An input that fails is left in artifacts/.
set -eu
cd "$(dirname "$0")"
manual=../data/manual.md

# The manual's programs and its example of each primitive, after a byte that chooses the rules.
mkdir -p corpus/seeds corpus/programs
awk -F '`' '
    /^```/ { inside = !inside; if (inside) printf "0" >("corpus/seeds/" ++count); next }
    inside { print >("corpus/seeds/" count) }
    /^\| `/ && NF == 7 {
        print "0DEF solve(x) RETURN " $4 " END EMIT(solve(1))" >("corpus/seeds/" ++count)
    }' "$manual"
grep -oE '[A-Z]{2,}\(?' "$manual" | sort -u | sed 's/.*/" &"/' >corpus/dictionary
echo '"9223372036854775807"' >>corpus/dictionary

# The crate forbids unsafe code, so it needs no sanitizer, and stable Rust will do.
cargo fuzz run --fuzz-dir . --sanitizer none --release --debug-assertions programs \
    corpus/programs corpus/seeds -- -timeout=30 -max_len=2048 -dict=corpus/dictionary \
    -max_total_time="${1:-600}" -print_final_stats=1
