//! What holds of any text in any world. The fuzzer checks the same.

use worldboard_aliencode::{Case, Rules, Value, limits};

pub fn hold(source: &str, rules: &Rules) {
    let feedback = rules.probe(source);
    assert!(feedback.output.len() <= limits::LINES_SHOWN);
    assert!(
        feedback
            .output
            .iter()
            .all(|line| line.len() <= limits::LINE_WIDTH)
    );
    if feedback.syntax.is_some() {
        assert!(feedback.failed && feedback.output.is_empty());
        assert_eq!(feedback, Rules::default().probe(source));
    }
    let (inputs, output) = (vec![Value::Number(5)], Value::Number(0));
    rules.passes(source, &[Case { inputs, output }]);
}
