//! What one walker or query may open, and what the ground costs it.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
    hash::{BuildHasher, Hash, Hasher},
    sync::Arc,
};

#[cfg(feature = "bevy_reflect")]
use bevy_reflect::{ReflectDeserialize, ReflectSerialize};
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use super::{area::Cost, grid::GridSettings};
use crate::error::InputError;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Rules {
    keys: BTreeSet<String>,
    #[serde(deserialize_with = "super::names::each_once")]
    area_costs: BTreeMap<String, Cost>,
    /// The gates that a walker has given up on.
    #[serde(skip)]
    given_up: BTreeSet<u64>,
}

impl Rules {
    /// Costs are compared by their bits, so that a NaN equals itself.
    fn cost_bits(&self) -> impl Iterator<Item = (&String, Option<u32>)> {
        self.area_costs.iter().map(|(name, cost)| {
            (name, (*cost != Cost::Impassable).then(|| cost.multiplier().to_bits()))
        })
    }
}

/// The keys that a query or an agent holds, and its own costs for areas. It is cheap to clone.
///
/// Each distinct filter gets a variant of its profile's graph, which shares every tile that it does
/// not change. So a filtered query is as quick and as exact as a plain one.
///
/// ```
/// # use navgrid::NavFilter;
/// let filter = NavFilter::default().with_key("red").with_area_cost("swamp", 1.0);
/// assert!(filter.has_key("red"));
/// ```
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(from = "Rules", into = "Rules")]
#[cfg_attr(feature = "bevy_reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(
    feature = "bevy_reflect",
    reflect(opaque, Clone, Debug, PartialEq, Serialize, Deserialize)
)]
pub struct NavFilter {
    /// `None` if there are none.
    rules: Option<Arc<Rules>>,
    fingerprint: u64,
}

impl From<Rules> for NavFilter {
    fn from(rules: Rules) -> Self {
        if rules.keys.is_empty() && rules.area_costs.is_empty() && rules.given_up.is_empty() {
            return Self::default();
        }
        let costs: Vec<_> = rules.cost_bits().collect();
        let fingerprint = FxBuildHasher.hash_one((&rules.keys, costs, &rules.given_up));
        Self { rules: Some(Arc::new(rules)), fingerprint }
    }
}

impl From<NavFilter> for Rules {
    fn from(filter: NavFilter) -> Self {
        filter.rules.map(Arc::unwrap_or_clone).unwrap_or_default()
    }
}

impl PartialEq for NavFilter {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        match (&self.rules, &other.rules) {
            _ if self.fingerprint != other.fingerprint => false,
            (Some(a), Some(b)) if !Arc::ptr_eq(a, b) => {
                a.keys == b.keys && a.given_up == b.given_up && a.cost_bits().eq(b.cost_bits())
            }
            (a, b) => a.is_some() == b.is_some(),
        }
    }
}

impl Eq for NavFilter {}

impl Hash for NavFilter {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.fingerprint.hash(state);
    }
}

impl fmt::Debug for NavFilter {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Rules { keys, area_costs, .. } = self.clone().into();
        f.debug_struct("NavFilter").field("keys", &keys).field("area_costs", &area_costs).finish()
    }
}

impl NavFilter {
    /// The most keys in one filter.
    pub const MAX_KEYS: usize = 256;
    /// The most filters that one grid keeps at a time. Each profile that uses one counts.
    pub const MAX_LIVE: usize = 1024;

    fn edited(self, edit: impl FnOnce(&mut Rules)) -> Self {
        let mut rules = self.into();
        edit(&mut rules);
        Self::from(rules)
    }

    /// Adds a key.
    #[must_use]
    pub fn with_key(self, name: impl Into<String>) -> Self {
        self.edited(|rules| _ = rules.keys.insert(name.into()))
    }

    /// Takes a key away, if it has that.
    #[must_use]
    pub fn without_key(self, name: &str) -> Self {
        self.edited(|rules| _ = rules.keys.remove(name))
    }

    /// Gives an area of the settings another cost, in place of the profile's.
    #[must_use]
    pub fn with_area_cost(self, name: impl Into<String>, cost: impl Into<Cost>) -> Self {
        self.edited(|rules| _ = rules.area_costs.insert(name.into(), cost.into()))
    }

    /// Gives an area the profile's cost again.
    #[must_use]
    pub fn without_area_cost(self, name: &str) -> Self {
        self.edited(|rules| _ = rules.area_costs.remove(name))
    }

    /// Whether it has this key.
    pub fn has_key(&self, name: &str) -> bool {
        self.rules.as_ref().is_some_and(|rules| rules.keys.contains(name))
    }

    /// The names of its keys, in order.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.rules.iter().flat_map(|rules| &rules.keys).map(String::as_str)
    }

    /// The areas that it has its own costs for, in order.
    pub fn area_costs(&self) -> impl Iterator<Item = (&str, Cost)> {
        let costs = self.rules.iter().flat_map(|rules| &rules.area_costs);
        costs.map(|(name, cost)| (name.as_str(), *cost))
    }

    /// Whether it has no key and no cost, as the default has.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.rules.is_none()
    }

    /// Finds the first value that cannot be used.
    pub fn validate(&self, settings: &GridSettings) -> Result<(), InputError> {
        let (count, most) = (self.keys().count(), Self::MAX_KEYS);
        if count > most {
            let problem = format!("has {count} entries, but may have {most} at most");
            return Err(InputError::new("filter.keys", problem));
        }
        self.area_costs().try_for_each(|(name, cost)| {
            let field = format!("filter.area_costs.{name}");
            cost.validate(&field)?;
            match settings.areas.contains_key(name) {
                true => Ok(()),
                false => Err(InputError::new(field, "is not listed in the grid's `areas`")),
            }
        })
    }

    /// Equal for equal filters, and almost never for others.
    #[inline]
    pub(crate) fn fingerprint(&self) -> u64 {
        self.fingerprint
    }

    pub(crate) fn given_up(&self) -> impl Iterator<Item = u64> {
        self.rules.iter().flat_map(|rules| &rules.given_up).copied()
    }

    /// The same filter, for one who may open all its gates but these.
    pub(crate) fn giving_up(self, gates: impl IntoIterator<Item = u64>) -> Self {
        self.edited(|rules| rules.given_up = gates.into_iter().collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn filters_are_equal_however_they_were_put_together() {
        let (none, red) = (NavFilter::default(), NavFilter::default().with_key("red"));
        assert_eq!(red.clone().with_key("blue"), none.clone().with_key("blue").with_key("red"));
        assert_ne!(
            red.clone().with_area_cost("swamp", 1.0),
            red.clone().with_area_cost("swamp", 2.0)
        );
        assert_ne!(red.clone().giving_up([1]), red);
        assert!(red.without_key("red").is_empty());
        let broken = || none.clone().with_area_cost("swamp", f32::NAN);
        assert_eq!(broken(), broken());
    }
}
