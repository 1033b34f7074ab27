#!/bin/sh
# Fuzzes the parser and the checker on one core. Usage: run.sh [SECONDS]
# Needs `cargo install cargo-fuzz`. An input that fails is left in artifacts/.
set -eu
cd "$(dirname "$0")"

mkdir -p corpus/seeds corpus/proof
# The examples are the runs of numbered lines in manual.rs.
awk '/^1\. /{n++} /^[0-9]+\. /{print > ("corpus/seeds/" n)}' ../src/manual.rs
{
    sed -nE 's/^(basic|derived) ([A-Za-z]+):.*/\2/p' ../src/catalogue.txt
    printf '%s\n' premise assume Reit false '->' '<->' '_|_' '```' '\xc2\xac' '\xe2\x86\x92' '\xef\xbb\xbf'
} | sed 's/.*/"&"/' >corpus/dictionary

# The crate forbids unsafe code, so it needs no sanitizer, and stable Rust will do.
cargo fuzz run --fuzz-dir . --sanitizer none --release --debug-assertions proof \
    corpus/proof corpus/seeds -- -timeout=10 -max_len=8192 -print_final_stats=1 \
    -dict=corpus/dictionary -max_total_time="${1:-600}"
