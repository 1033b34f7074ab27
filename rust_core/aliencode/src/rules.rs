use std::collections::BTreeMap;

use crate::catalogue::{Change, Entry, Kind, Setting, Site, Variant, catalogue};
use crate::error::{RulesError, Stop};
use crate::reading::Reading;
use crate::syntax::{Expression, Scope};
use crate::value::Value;

/// The places where the manual is wrong. With none, the language is the manual's.
#[derive(Clone, Debug)]
pub struct Rules {
    /// For each entry of the catalogue.
    chosen: Vec<Option<&'static Variant>>,
    /// For each scope.
    dialects: [Dialect; 2],
}

/// The language as it is in one scope.
#[derive(Clone, Debug)]
pub(crate) struct Dialect {
    pub reading: Reading,
    /// For each site, outermost first.
    layers: Vec<Vec<&'static Change>>,
}

impl Default for Rules {
    fn default() -> Self {
        Self::of(vec![None; catalogue().len()])
    }
}

impl Rules {
    /// A rule that is left out, or has the manual's value, is as the manual says.
    pub fn new(values: &BTreeMap<String, Setting>) -> Result<Self, RulesError> {
        let mut chosen = vec![None; catalogue().len()];
        for (id, value) in values {
            let at = catalogue().iter().position(|entry| entry.id == *id);
            let at = at.ok_or_else(|| RulesError::Id(id.clone()))?;
            let entry = &catalogue()[at];
            chosen[at] = entry.variants.iter().find(|it| it.value == *value);
            if chosen[at].is_none() && *value != entry.manual {
                let (id, value) = (id.clone(), value.to_string());
                return Err(RulesError::Value { id, value });
            }
        }
        Ok(Self::of(chosen))
    }

    pub(crate) fn of(chosen: Vec<Option<&'static Variant>>) -> Self {
        let dialects = [Scope::Top, Scope::Inside].map(|scope| Dialect::new(&chosen, scope));
        Self { chosen, dialects }
    }

    pub(crate) fn chosen(&self) -> &[Option<&'static Variant>] {
        &self.chosen
    }

    pub fn changed(&self) -> impl Iterator<Item = (&'static Entry, &'static Variant)> {
        (catalogue().iter().zip(&self.chosen)).filter_map(|(entry, it)| Some((entry, (*it)?)))
    }

    pub fn values(&self) -> BTreeMap<String, Setting> {
        (self.changed())
            .map(|(entry, variant)| (entry.id.clone(), variant.value.clone()))
            .collect()
    }

    /// With every rule that fails `keeps` put back as the manual says.
    pub(crate) fn only(&self, keeps: impl Fn(&Entry, &Variant) -> bool) -> Self {
        let entries = catalogue().iter().zip(&self.chosen);
        let kept = entries.map(|(entry, chosen)| chosen.filter(|it| keeps(entry, it)));
        Self::of(kept.collect())
    }

    /// With that one rule put back as the manual says.
    #[must_use]
    pub fn without(&self, id: &str) -> Self {
        self.only(|entry, _| entry.id != id)
    }

    pub(crate) fn dialect(&self, scope: Scope) -> &Dialect {
        &self.dialects[scope as usize]
    }
}

impl Dialect {
    fn new(chosen: &[Option<&'static Variant>], scope: Scope) -> Self {
        let mut reading = Reading::default();
        let mut layers = vec![Vec::new(); Site::COUNT];
        for (entry, variant) in catalogue().iter().zip(chosen) {
            let holds_here = scope == Scope::Inside || entry.kind != Kind::Function;
            let Some(variant) = variant.filter(|_| holds_here) else {
                continue;
            };
            match &variant.change {
                Some(change) => layers[change.site.index()].push(change),
                None => reading.change(&entry.id, &variant.value),
            }
        }
        Self { reading, layers }
    }

    pub fn layers(&self, site: Site) -> &[&'static Change] {
        &self.layers[site.index()]
    }

    pub fn apply(&self, site: Site, args: &[Value]) -> Result<Value, Stop> {
        through(self.layers(site), site, args)
    }
}

fn through(layers: &[&Change], site: Site, args: &[Value]) -> Result<Value, Stop> {
    let Some((outer, inner)) = layers.split_first() else {
        return match site {
            Site::Primitive(primitive) => primitive.apply(args),
            _ => Ok(args[0].clone()),
        };
    };
    let value = evaluate(outer.does.as_ref().ok_or(Stop::Fault)?, inner, site, args)?;
    match site {
        Site::Primitive(_) => Ok(value),
        _ => through(inner, site, &[value]),
    }
}

/// The place of a formula's variable among a, b and c.
pub(crate) fn argument_index(name: &str) -> usize {
    usize::from(name.as_bytes()[0] - b'a')
}

fn evaluate(
    formula: &Expression,
    inner: &[&Change],
    site: Site,
    args: &[Value],
) -> Result<Value, Stop> {
    let all = |parts: &[Expression]| -> Result<Vec<Value>, Stop> {
        (parts.iter().map(|part| evaluate(part, inner, site, args))).collect()
    };
    match formula {
        Expression::Variable(name) => Ok(args[argument_index(name)].clone()),
        &Expression::Number { minus, digits } => {
            Ok(Value::Number(if minus { -digits } else { digits }))
        }
        Expression::List(items) => Value::of_list(all(items)?),
        Expression::Primitive(primitive, parts) if site == Site::Primitive(*primitive) => {
            through(inner, site, &all(parts)?)
        }
        Expression::Primitive(primitive, parts) => primitive.apply(&all(parts)?),
        _ => unreachable!("no rule does {formula:?}"),
    }
}
