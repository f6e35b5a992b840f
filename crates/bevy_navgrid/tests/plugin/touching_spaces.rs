//! Spaces that are joined where their floors touch.

use crate::{spaces::BOW, support::*};

#[test]
fn agents_cross_to_a_ship_while_it_lies_at_the_quay() {
    for way in WAYS {
        let mut game = Game::harbour().at_hertz(30.0);
        game.spawn(slab(at(-10.0, 0.0), Vec2::new(20.0, 30.0)));
        let ship = game.ship(at(12.0, 0.0));
        let boarder = game.sent(way, A, NavTarget::point(BOW).in_space(ship));
        let leaver = game.sent(way, at(12.0, 10.0), NavTarget::point(at(-8.0, 5.0)));
        game.run(60);
        for agent in [boarder, leaver] {
            assert_eq!(
                (game.state(agent), game.events(agent)),
                (NavAgentState::Unreachable, vec![Seen::Unreachable(PathError::NoPath)])
            );
        }
        game.move_to(ship, Vec3::new(4.15, 0.1, 0.0));
        game.travel(&[boarder, leaver], 15.0, |game| {
            let now = game.world().resource::<Time>().elapsed_secs();
            game.get_mut::<Transform>(ship).rotation = Quat::from_rotation_z(0.03 * now.sin());
        });
        assert_eq!([boarder, leaver].map(|agent| game.space_of(agent)), [Some(ship), None]);
        assert!(
            game.feet_on(boarder, ship).distance(BOW) < 0.15
                && game.feet(leaver).distance(at(-8.0, 5.0)) < 0.15
        );
        assert!(game.get::<Transform>(leaver).up().y > 0.99999);
    }
}

#[test]
fn a_moored_barge_is_a_bridge_but_a_railing_a_wide_gap_or_a_high_side_is_not() {
    let crosses = |gap: f32, height: f32, is_railed: bool| {
        let mut game = Game::harbour().at_hertz(30.0);
        for x in [-8.0 - gap, 8.0 + gap] {
            game.spawn(slab(at(x, 0.0), Vec2::splat(10.0)));
        }
        let barge = game.deck(Vec3::Y * height, Vec2::splat(6.0), ());
        if is_railed {
            game.spawn((standing(at(2.95, 0.0), Vec3::new(0.05, 1.0, 6.0)), ChildOf(barge)));
        }
        let agent = game.agent(A, B);
        for _ in 0..240 {
            game.step();
            game.assert_safe(&[agent]);
        }
        assert!(
            matches!(
                game.events(agent)[..],
                [Seen::Arrived] | [Seen::Unreachable(PathError::NoPath)]
            ),
            "{:?}",
            game.events(agent)
        );
        game.state(agent) == NavAgentState::Arrived
    };
    assert!(crosses(0.0, 0.0, false) && crosses(0.25, 0.3, false) && crosses(0.1, -0.3, false));
    assert!(
        !crosses(0.0, 0.0, true)
            && !crosses(0.45, 0.0, false)
            && !crosses(0.0, 0.5, false)
            && !crosses(0.0, -0.5, false)
    );
}
