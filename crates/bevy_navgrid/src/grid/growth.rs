//! Widens the anchors' area for those who find no route in it.

use bevy::platform::collections::HashMap;

use super::pending::Claimant;
use crate::settings::ScanSettings;

/// The metres by which each request or agent has widened the anchors' area to find its route.
#[derive(Clone, Default)]
pub struct Growth(pub HashMap<Claimant, f32>);

impl Growth {
    /// Widens the area for one that found no route. False if it may grow no more.
    pub fn widen(&mut self, seeker: Claimant, scan: &ScanSettings) -> bool {
        let now = self.0.get(&seeker).copied().unwrap_or(0.0);
        let can_grow = scan.area.follows_anchors() && now < scan.max_growth;
        if can_grow {
            self.0.insert(seeker, (2.0 * now).max(scan.padding).max(8.0).min(scan.max_growth));
        }
        can_grow
    }
}
