//! The edges of the HPA* graph within one tile: the cheapest ways between its portals.

#[derive(Clone, Copy, Debug)]
pub struct Route {
    pub to: u32,
    /// With the tolls of both portals.
    pub cost: f32,
    /// Which run of corners it takes. Both directions share one, from the later portal back.
    pub run: u32,
}

#[derive(Clone, Debug)]
pub struct TileRoutes {
    pub starts: Box<[u32]>,
    pub routes: Box<[Route]>,
    pub runs: Box<[u32]>,
    /// The nodes at which routes turn, without their ends.
    pub turns: Box<[u32]>,
}

impl TileRoutes {
    #[inline]
    pub fn leaving(&self, portal: u32) -> &[Route] {
        &self.routes
            [self.starts[portal as usize] as usize..self.starts[portal as usize + 1] as usize]
    }

    pub fn heap_bytes(&self) -> usize {
        size_of_val(&*self.starts)
            + size_of_val(&*self.routes)
            + size_of_val(&*self.runs)
            + size_of_val(&*self.turns)
    }
}
