//! One line on each setting, for the comments of a saved file and for the inspector's tooltips.

/// `field` is the name of a setting. A profile's areas are `profile.areas`.
pub fn help_for(field: &str) -> Option<&'static str> {
    Some(match field {
        "version" => "The file's format. A field that is left out takes its default.",
        "cell_size" => "The side of a cell in metres. Halving it takes four times the memory.",
        "profiles" => "The bodies that walk the grid. The first is the default.",
        "name" => "What queries and agents call this body.",
        "radius" => "Metres kept from walls and drops.",
        "height" => "Metres of headroom needed.",
        "step" => "The highest step climbed at once, in metres.",
        "slope" => "The steepest ground walked on, in degrees.",
        "drop" => "The highest ledge dropped from, in metres. 0 is none.",
        "jump" => "The widest gap jumped, in metres from edge to edge. 0 is none.",
        "climb" => "The highest ledge or wall climbed, in metres. 0 is none.",
        "directions" => "Four or Eight. Turn smoothing off to keep a path on them.",
        "straight_cost" => "The cost of a step along an axis, in cell lengths.",
        "diagonal_cost" => "The cost of a diagonal step, in cell lengths.",
        "profile.areas" => "Costs that replace the grid's, for this body only.",
        "areas" => "What each named kind of ground costs: Times(multiplier) or Impassable.",
        "area_speeds" => "The share of its speed that an agent keeps on a named kind of ground.",
        "two_sided" => {
            "Whether the backs of triangles are floors too, for meshes with mixed winding."
        }
        "mode" => "Exact is optimal, Fast plans on a coarse graph, and Auto picks by distance.",
        "fast_beyond" => "Metres between start and goal beyond which Auto searches fast.",
        "smooth" => "Whether paths are pulled straight.",
        "max_expanded" => "The most nodes that one search expands: None or Some(count).",
        "snap_horizontal" => "Metres sideways that a start or goal is moved to find its floor.",
        "snap_vertical" => "Metres up or down that a start or goal is moved to find its floor.",
        "max_columns" => {
            "The most columns in the grid. A square kilometre at cell 0.25 has 16 million."
        }
        "max_floors" => "The most floors kept in one column.",
        "area" => {
            "What is scanned: Auto, Anchors, EachAnchor or Fixed((min: (x, y, z), max: (x, y, z)))."
        }
        "padding" => "Metres scanned around anchors, and around whatever stands on vast ground.",
        "max_growth" => {
            "Metres by which the anchors' area may grow for a request that finds no route."
        }
        "vast_size" => {
            "A collider longer than this many metres is scanned only where it is needed."
        }
        "groups" => "A collider counts if it is a member of one of these collision groups (bits).",
        "timeout" => "Seconds that a request may wait.",
        "max_retries" => {
            "How often a request is searched again because the level changed under it."
        }
        "max_waiting" => "The most requests that wait at once. More are refused.",
        "cache_size" => "How many answers are kept for repeated queries.",
        "inline" => "Scan and search inside the frame, so that every run gives the same results.",
        "tiles_per_frame" => {
            "Inline: tiles of 32 by 32 columns that are scanned or repaired a frame."
        }
        "nodes_per_frame" => "Inline: no search starts once a frame has expanded this many nodes.",
        "countdown" => "The number that a reveal counts down from. Zero skips it.",
        "seconds_per_count" => "Seconds for which each number shows.",
        "seconds_per_waypoint" => "Seconds from one cube to the next.",
        "spacing" => "The most metres between cubes.",
        "cube_size" => "The side of a cube, in metres.",
        _ => return None,
    })
}
