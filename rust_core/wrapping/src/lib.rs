//! What editors and chat windows put around a source, so that both alien worlds read it alike.

#![forbid(unsafe_code)]

/// A backtick is one, so that code set inline in Markdown is read.
pub fn is_blank(letter: char) -> bool {
    letter.is_whitespace() || matches!(letter, '\u{feff}' | '\u{200b}' | '`')
}

/// Three backticks, and at most the name of a language.
fn is_fence(line: &str) -> bool {
    let is_in_name = |letter: char| letter.is_ascii_alphanumeric() || "_-+".contains(letter);
    let start = line.trim_start_matches(|letter| letter != '`' && is_blank(letter));
    start.starts_with("```") && start.trim_matches(is_blank).chars().all(is_in_name)
}

/// The lines to read, each with its number. Around closed Markdown fences, all is prose.
pub fn lines(source: &str) -> impl Iterator<Item = (&str, usize)> {
    let all = source.lines().flat_map(|line| line.split('\r'));
    let fences = all.clone().filter(|line| is_fence(line)).count();
    let has_prose = fences > 0 && fences.is_multiple_of(2);
    let mut is_inside = false;
    all.zip(1..).filter(move |(line, _)| {
        let is_fence = is_fence(line);
        is_inside ^= is_fence;
        !is_fence && (is_inside || !has_prose)
    })
}

#[cfg(test)]
mod tests {
    use super::lines;

    fn read(source: &str) -> Vec<(&str, usize)> {
        lines(source).collect()
    }

    #[test]
    fn every_line_ending_counts_once() {
        assert_eq!(
            read("a\r\nb\rc\nd"),
            [("a", 1), ("b", 2), ("c", 3), ("d", 4)]
        );
    }

    #[test]
    fn prose_around_closed_fences_is_dropped() {
        let source = "So:\n```c++\na\n```\nThen:\n ````\nb\n ````\nDone.";
        assert_eq!(read(source), [("a", 3), ("b", 7)]);
    }

    #[test]
    fn a_lone_fence_hides_only_itself() {
        assert_eq!(read("a\n```\nb"), [("a", 1), ("b", 3)]);
    }

    #[test]
    fn code_on_the_line_of_the_backticks_is_kept() {
        assert_eq!(read("```f(1)```"), [("```f(1)```", 1)]);
    }
}
