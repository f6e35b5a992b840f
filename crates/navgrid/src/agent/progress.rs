//! Notices when a walker gets nowhere.

/// Seconds over which the pace is averaged.
const MEMORY: f32 = 0.4;
/// Less than this share of the wanted speed is no progress.
const CRAWL: f32 = 0.25;

#[derive(Clone, Copy, Debug, Default)]
pub struct Progress {
    /// The recent share of the wanted speed that was not achieved.
    shortfall: f32,
    /// Seconds spent getting nowhere. It drains again while the walker gets on.
    pub stalled: f32,
}

impl Progress {
    /// Takes the metres gained along the route in one frame, and those that were wanted.
    pub fn note(&mut self, gained: f32, wanted: f32, seconds: f32) {
        let shortfall = if wanted > 0.0 { 1.0 - (gained / wanted).clamp(-1.0, 1.0) } else { 0.0 };
        self.shortfall += (shortfall - self.shortfall) * (seconds / MEMORY).min(1.0);
        self.stalled = match self.is_crawling() {
            true => self.stalled + seconds,
            false => (self.stalled.min(4.0) - 2.0 * seconds).max(0.0),
        };
    }

    pub fn is_crawling(&self) -> bool {
        self.shortfall > 1.0 - CRAWL
    }

    /// The share of its radius that a walker keeps from others. It shrinks in a jam, until the
    /// walker squeezes past, so that no jam lasts.
    pub fn firmness(&self) -> f32 {
        (1.0 - 0.3 * (self.stalled - 0.7)).clamp(0.0, 1.0)
    }
}
