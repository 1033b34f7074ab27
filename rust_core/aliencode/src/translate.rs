//! Rewrites a program that trusts the manual into one that does the same under other rules.

use std::sync::LazyLock;

use crate::catalogue::{Change, Site};
use crate::error::SyntaxError;
use crate::parser::parse;
use crate::primitives::Primitive;
use crate::rules::{Dialect, Rules, argument_index};
use crate::syntax::{Block, Expression, Function, Program, Scope, Statement};
use crate::value::{Value, quoted};

static SUBSTITUTES: LazyLock<Program> =
    LazyLock::new(|| parse(include_str!("../data/substitutes.alien")).expect("valid substitutes"));

impl Rules {
    /// For runs that end without a fault or an overflow, and divide only by positive numbers.
    /// Repairs may repeat and reorder arguments, so these must not print.
    pub fn translate(&self, source: &str) -> Result<String, SyntaxError> {
        Ok(translate(&parse(source)?, self).source)
    }
}

pub(crate) struct Translation {
    pub source: String,
    /// By each site's index. A rule on any other site has no part in the source.
    pub visited: [bool; Site::COUNT],
}

pub(crate) fn translate(program: &Program, rules: &Rules) -> Translation {
    let mut writer = Writer {
        dialect: rules.dialect(Scope::Inside),
        program,
        substitutes: Vec::new(),
        visited: [false; Site::COUNT],
        out: String::new(),
    };
    (program.functions.iter()).for_each(|function| writer.function(function));
    writer.dialect = rules.dialect(Scope::Top);
    writer.block(&program.main, 0);
    writer.dialect = rules.dialect(Scope::Inside);
    let mut done = 0;
    while let Some(function) = writer.substitutes.get(done) {
        writer.function(function);
        done += 1;
    }
    Translation {
        source: writer.out,
        visited: writer.visited,
    }
}

#[derive(Clone)]
struct Written {
    text: String,
    /// Known for a constant, so that a repair of it can be worked out now.
    number: Option<i64>,
}

impl From<String> for Written {
    fn from(text: String) -> Self {
        Self { text, number: None }
    }
}

/// The repair whose formula is being written.
#[derive(Clone, Copy)]
struct Repair<'a> {
    site: Site,
    /// The layers that are still to be undone.
    outer: &'a [&'static Change],
    args: &'a [Written],
}

fn listed(items: &[Written]) -> String {
    let texts: Vec<_> = items.iter().map(|it| it.text.as_str()).collect();
    texts.join(", ")
}

struct Writer<'a> {
    dialect: &'a Dialect,
    program: &'a Program,
    substitutes: Vec<&'static Function>,
    visited: [bool; Site::COUNT],
    out: String,
}

impl Writer<'_> {
    fn line(&mut self, depth: usize, parts: &[&str]) {
        self.out.extend(std::iter::repeat_n("  ", depth));
        self.out.extend(parts.iter().copied());
        self.out.push('\n');
    }

    fn function(&mut self, function: &Function) {
        let mut parameters = function.parameters.clone();
        self.dialect.reading.parameters.apply(&mut parameters);
        self.line(
            0,
            &["DEF ", &function.name, "(", &parameters.join(", "), ")"],
        );
        self.block(&function.body, 1);
        self.line(0, &["END"]);
    }

    fn block(&mut self, block: &Block, depth: usize) {
        for statement in block {
            self.statement(statement, depth);
        }
    }

    fn statement(&mut self, statement: &Statement, depth: usize) {
        match statement {
            Statement::Set(name, value) => self.simple(&format!("SET {name} = "), value, "", depth),
            Statement::Emit(value) => self.simple("EMIT(", value, ")", depth),
            Statement::Return(value) => self.simple("RETURN ", value, "", depth),
            Statement::Call(call) => self.simple("", call, "", depth),
            Statement::Break => self.line(depth, &["BREAK"]),
            Statement::If(branches, otherwise) => {
                for (at, (test, body)) in branches.iter().enumerate() {
                    let word = if at == 0 { "IF " } else { "ELIF " };
                    self.headed(word, Site::If, test, body, depth);
                }
                if !otherwise.is_empty() {
                    self.line(depth, &["ELSE"]);
                    self.block(otherwise, depth + 1);
                }
                self.line(depth, &["END"]);
            }
            Statement::While(test, body) => {
                self.headed("WHILE ", Site::While, test, body, depth);
                self.line(depth, &["END"]);
            }
            Statement::For(name, sequence, body) => {
                self.headed(&format!("FOR {name} IN "), Site::For, sequence, body, depth);
                self.line(depth, &["END"]);
            }
        }
    }

    fn simple(&mut self, before: &str, value: &Expression, after: &str, depth: usize) {
        let value = self.expression(value, None);
        self.line(depth, &[before, &value.text, after]);
    }

    fn headed(&mut self, words: &str, site: Site, head: &Expression, body: &Block, depth: usize) {
        self.visited[site.index()] = true;
        let mut head = self.expression(head, None);
        for change in self.dialect.layers(site).iter().rev() {
            let (outer, args) = (&[], &[head]);
            head = self.expression(&change.repair, Some(Repair { site, outer, args }));
        }
        self.line(depth, &[words, &head.text]);
        self.block(body, depth + 1);
    }

    fn number(&self, number: i64) -> Written {
        Written {
            text: self.dialect.reading.write_number(number),
            number: Some(number),
        }
    }

    fn all(&mut self, parts: &[Expression], repair: Option<Repair<'_>>) -> Vec<Written> {
        (parts.iter().map(|part| self.expression(part, repair))).collect()
    }

    fn expression(&mut self, expression: &Expression, repair: Option<Repair<'_>>) -> Written {
        let reading = &self.dialect.reading;
        match expression {
            &Expression::Number { minus, digits } => {
                self.number(if minus { -digits } else { digits })
            }
            Expression::Truth(truth) => Value::Truth(reading.truth(*truth)).to_string().into(),
            Expression::Text(text) => quoted(&reading.write_text(text)).into(),
            Expression::Variable(name) => match repair {
                Some(repair) => repair.args[argument_index(name)].clone(),
                None => name.clone().into(),
            },
            Expression::List(items) => {
                let mut items = self.all(items, repair);
                reading.list.inverse().apply(&mut items);
                format!("[{}]", listed(&items)).into()
            }
            Expression::Call(name, args) => {
                self.provide(name);
                let mut args = self.all(args, repair);
                reading.arguments.inverse().apply(&mut args);
                format!("{name}({})", listed(&args)).into()
            }
            &Expression::Primitive(primitive, ref args) => {
                let (site, args) = (Site::Primitive(primitive), self.all(args, repair));
                match (repair, folded(primitive, &args)) {
                    (Some(own), _) if own.site == site => self.undo(primitive, own.outer, &args),
                    (Some(_), Some(number)) => self.number(number),
                    _ => self.undo(primitive, self.dialect.layers(site), &args),
                }
            }
        }
    }

    fn undo(
        &mut self,
        primitive: Primitive,
        layers: &[&'static Change],
        args: &[Written],
    ) -> Written {
        let site = Site::Primitive(primitive);
        self.visited[site.index()] = true;
        match layers.split_last() {
            Some((last, outer)) => {
                self.expression(&last.repair, Some(Repair { site, outer, args }))
            }
            None => format!("{}({})", primitive.name(), listed(args)).into(),
        }
    }

    fn provide(&mut self, name: &str) {
        let is_named = |function: &&Function| function.name == name;
        let mut known = (self.program.functions.iter()).chain(self.substitutes.iter().copied());
        if known.find(is_named).is_none() {
            (self.substitutes).extend(SUBSTITUTES.functions.iter().find(is_named));
        }
    }
}

fn folded(primitive: Primitive, args: &[Written]) -> Option<i64> {
    let numbers = args.iter().map(|it| it.number.map(Value::Number));
    let result = primitive.apply(&numbers.collect::<Option<Vec<_>>>()?);
    result.ok()?.number().ok()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::catalogue::catalogue;
    use crate::dice::Dice;
    use crate::feedback::Solution;
    use crate::limits::FUEL;
    use crate::steps::{Chain, Step, families};

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(48))]

        /// Drawing would hide a wrong repair, by passing over the tasks that it spoils.
        #[test]
        fn every_step_survives_any_rules(key: [u8; 32], share in 2..=4_usize) {
            let mut dice = Dice::new(key);
            let chosen = catalogue().iter().map(|entry| {
                let variant = dice.pick(&entry.variants);
                (dice.below(4) < share).then_some(variant)
            });
            let (rules, manual) = (Rules::of(chosen.collect()), Rules::default());
            for family in families() {
                let chain = Chain(vec![Step::draw(family, &mut dice)]);
                let translated = rules.translate(&chain.source()).unwrap();
                let inputs: Vec<_> = chain.takes().iter().map(|it| it.draw(&mut dice)).collect();
                let run = |source, rules| Solution::new(source, rules).unwrap().run(&inputs, FUEL);
                let source = chain.source();
                let expected = run(&source, &manual).unwrap();
                prop_assert_eq!(run(&translated, &rules), Ok(expected), "{}", translated);
            }
        }
    }
}
